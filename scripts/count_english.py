"""Rebuild the counts of War and Peace in data/."""

from course_utils.cipher import language
from course_utils.formats import books


def main() -> None:
    model = language.LanguageModel.train(books.load_book(books.WAR_AND_PEACE))
    model.save(language.ENGLISH_COUNTS, overwrite=True)
    print(f"{model}: {language.ENGLISH_COUNTS.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
