"""What does the output teach a model?"""
