"""x"""


def agreed(annotations):
    return [own[0] if own else None for own in annotations]
