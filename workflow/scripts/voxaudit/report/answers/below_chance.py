"""What to say of scores that rank controls above patients."""

LEAVE_ONE_OUT = (
    "Leave-one-out cross-validation does this to a model with no signal: leaving out a patient "
    "tips the training set towards the controls, and so lowers that patient's score."
)


def below_chance(one_class_folds: bool | None) -> str:
    """`one_class_folds` is whether a fold lacks a class, or None for a table without folds."""
    if one_class_folds:
        return (
            f"The scores fall below chance. {LEAVE_ONE_OUT} So does any fold that lacks a class. "
            "Turning the scores round would give a false result. Use folds that keep the classes' "
            "shares."
        )
    if one_class_folds is None:
        return (
            f"The scores fall below chance. {LEAVE_ONE_OUT} Turn them round only if they are from "
            "a separate test set, and a low score was meant as ill."
        )
    return "The scores run against the label. If a low score was meant as ill, negate them."
