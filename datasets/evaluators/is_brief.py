MOST_WORDS = 120


def grade(sample, item):
    """1 for an answer of up to 120 words, falling to 0 at twice that. An empty answer gets 0."""
    words = len(item["sample"]["output_text"].split())
    if words == 0:
        return 0.0
    return max(0.0, min(1.0, 2.0 - words / MOST_WORDS))
