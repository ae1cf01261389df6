"""How sound and how fast is translating?"""
