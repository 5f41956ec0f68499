"""The words that a test ends in. None of them says "fair": no test can show that."""

FOUND = "gap found"
NOT_FOUND = "no gap detected"
TOO_FEW = "too few to tell"

HOLDS, HOLDS_IN_PART = "holds", "holds in part"
UNDECIDED = "undecided"
NOT_SHOWN, INSEPARABLE = "not shown", "cannot be separated"
WORKING = (HOLDS, HOLDS_IN_PART)

# Speakers of a class in a group: with fewer than the first nothing is tested, and with fewer
# than the second a test that finds nothing says nothing.
MIN_TO_TEST = 5
MIN_TO_TELL = 20


def verdict(significant: bool, smallest_class: int) -> str:
    if significant:
        return FOUND
    return TOO_FEW if smallest_class < MIN_TO_TELL else NOT_FOUND


# Of one model beside another.
BETTER, WORSE, ALIKE = "better", "worse", "not shown to differ"
