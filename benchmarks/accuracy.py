"""Every model on unseen cameras, and how far the expected error can be trusted.

Usage: python benchmarks/accuracy.py $CC_SDK_DATA
"""

import numpy as np
from unseen import print_table, unseen_sets

import cc_sdk
from cc_sdk.color import angle_deg
from cc_sdk.evaluation import summarize
from cc_sdk.runtime.classical import METHODS

PUBLISHED = ("max_pooling", "mixed_pooling", "mixed_pooling_conv", "bianco_cnn", "multires_cnn")
OURS = ("chromanet_uncalibrated", "chromanet")


def measure(model, scenes):
    """True and expected errors."""
    has_profile = model in (*PUBLISHED, "chromanet")
    estimators = {name: cc_sdk.Estimator(model, name if has_profile else None) for name in set(scenes.cameras)}
    estimates = [
        estimators[name](image, encoding="linear") for name, image in zip(scenes.cameras, scenes.images, strict=True)
    ]
    return angle_deg(estimates, scenes.illuminants), np.array([each.expected_error_deg for each in estimates])


def statistics(errors):
    summary = summarize(errors)
    return f"{summary.mean:.2f} / {summary.median:.2f} / {summary.worst_25:.2f}"


def trust(errors, expected):
    quarters = np.array_split(errors[np.argsort(expected)], 4)
    return [f"{value:.2f}" for value in (expected.mean(), errors.mean(), quarters[0].mean(), quarters[-1].mean())]


TRUST_COLUMNS = ["Mean expected", "Mean true", "Most trusted quarter", "Least trusted quarter"]

if __name__ == "__main__":
    sets = unseen_sets()
    results = {
        model: {title: measure(model, scenes) for title, scenes in sets.items()}
        for model in (*METHODS, *PUBLISHED, *OURS)
    }
    rows = [[f"`{model}`", *(statistics(errors) for errors, _ in each.values())] for model, each in results.items()]
    print_table(["Model", *sets], rows)
    for model in OURS:
        results[model]["both"] = np.hstack(list(results[model].values()))
    rows = [[f"`{model}`", title, *trust(*each)] for model in OURS[::-1] for title, each in results[model].items()]
    print_table(["Model", "Set", *TRUST_COLUMNS], rows)
