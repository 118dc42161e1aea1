"""How the checks do on the answers in `answers/`: which pass, and which get a true name."""

from collections import Counter

from answers import Answer, answers_in

from autograder import exercises
from batchlab.checking.diagnosis import judge


def result(answer: Answer) -> tuple[str, str | None]:
    """What became of an answer, in words, and the name that it was given."""
    verdict = judge(exercises.load(answer.exercise), answer.code, seed=0)
    name = verdict.mistake
    if not answer.fault:
        return "right, passed" if verdict.status == "passed" else "right, FAILED", name
    if verdict.status == "passed":
        return "wrong, PASSED", name
    if name is None:
        return "wrong, not named", name
    return "wrong, named" if name in answer.true_names else "wrong, FALSELY named", name


def main() -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for which in ("held_out", "tuned"):
        for answer in answers_in(which):
            words, name = result(answer)
            counts[which, words] += 1
            print(f"{answer.exercise:21} {answer.code.__name__:42} {words:21} {name or ''}")
    print()
    for (which, words), count in sorted(counts.items()):
        print(f"{which:8} {count:3} {words}")


if __name__ == "__main__":
    main()
