"""The messages in Conan Doyle's "The Adventure of the Dancing Men" (1903)."""

MESSAGES = (
    "AM HERE ABE SLANEY",
    "AT ELRIGES",
    "COME ELSIE",
    "NEVER",
    "ELSIE PREPARE TO MEET THY GOD",
)
