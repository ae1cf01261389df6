"""How right are the spans and the links?"""
