"""How much time and memory do the solvers and the command take?"""
