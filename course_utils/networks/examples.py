"""Small networks from the literature."""

from course_utils.networks.network import DPIN, dpin


def asia() -> DPIN:
    """Lauritzen and Spiegelhalter's chest clinic (1988). `either` is tub or lung."""
    return _yes_or_no(
        {
            "asia": [0.01],
            "smoke": [0.5],
            "tub | asia": [0.05, 0.01],
            "lung | smoke": [0.1, 0.01],
            "bronc | smoke": [0.6, 0.3],
            "either | tub, lung": [1, 1, 1, 0],
            "xray | either": [0.98, 0.05],
            "dysp | bronc, either": [0.9, 0.8, 0.7, 0.1],
        }
    )


def burglary() -> DPIN:
    """Pearl's burglar alarm, with Russell and Norvig's numbers."""
    return _yes_or_no(
        {
            "burglary": [0.001],
            "earthquake": [0.002],
            "alarm | burglary, earthquake": [0.95, 0.94, 0.29, 0.001],
            "john | alarm": [0.9, 0.05],
            "mary | alarm": [0.7, 0.01],
        }
    )


def _yes_or_no(chances: dict[str, list[float]]) -> DPIN:
    tables = {key: [[p, 1 - p] for p in column] for key, column in chances.items()}
    return dpin(tables, states=["yes", "no"])
