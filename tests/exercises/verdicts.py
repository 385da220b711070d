"""What the tests of every lesson's checks ask of a verdict."""


def says(verdict, words):
    return verdict.status == "not yet" and words in verdict.message
