def doing(label: str) -> str:
    return label
