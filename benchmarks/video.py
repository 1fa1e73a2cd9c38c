"""How well the Tracker follows the light, beside an estimate of every frame, on the clips of benchmarks/clips.py.

    python benchmarks/video.py [--harder] [--seed N] [--plot docs/images/tracker.png]

Both scores are mean degrees from the start of a clip's event. The error is from the true light. The drift is how far
that error has changed since then, which a viewer sees as the colours shifting.
"""

import click
import numpy as np
from clips import EVENT, HARDER, USUAL, clips

from cc_sdk import Estimator, Tracker
from cc_sdk.color import angle_deg
from cc_sdk.datasets.store import script_data

PLOTTED = ("object", "switch", "fade", "close-up", "next room", "cut")


def paths(camera, frames, every_estimate=1):
    """(3, frames, 3): the tracked, the unfiltered and the true lights."""
    estimator = Estimator(camera=camera)
    tracker, rows = Tracker(estimator), []
    for index, (frame, time_s, light) in enumerate(frames):
        tracked = tracker.update(frame, time_s)
        if index % every_estimate == 0:
            rows.append((tracked.rgb, (tracker.unfiltered or estimator(frame, check_pixels=False)).rgb, light))
    return np.swapaxes(rows, 0, 1)


def error_and_drift(found, true):
    steady = true * found[EVENT - 1] / true[EVENT - 1]
    return angle_deg(found, true)[EVENT:].mean(), angle_deg(found, steady)[EVENT:].mean()


def plot(typical, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4.6), layout="constrained")
    for axes, name in zip(figure.subplots(2, 3, sharex=True).flat, PLOTTED, strict=True):
        tracked, unfiltered, true = typical[name][..., 2] / typical[name][..., 0]
        time_s = np.arange(len(true)) / 30
        axes.plot(time_s, unfiltered, ".", color="0.6", markersize=3, label="each frame's estimate")
        axes.plot(time_s, true, "k--", linewidth=1, label="true light")
        axes.plot(time_s, tracked, color="#c0392b", linewidth=2, label="tracker")
        axes.set_ylim(min(axes.get_ylim()[0], 0.8 * true.min()), max(axes.get_ylim()[1], 1.2 * true.max()))
        axes.set_title(name, loc="left")
    figure.supxlabel("seconds", fontsize=10)
    figure.supylabel("the light's blue over its red", fontsize=10)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=3, frameon=False)
    figure.savefig(path, dpi=100)


@click.command(help=__doc__)
@click.option("--harder", is_flag=True, help="Ten clips of each harder kind, and three of an hour.")
@click.option("--seed", default=0)
@click.option("--plot", "plot_path", help="Plot the clip of median drift for six of the kinds.")
def main(harder, seed, plot_path):
    folder, means, typical = script_data("frames") / "frames/gehler_shi", [], {}
    print("| Clip | Tracker: error | drift | No filter: error | drift |\n|---|---|---|---|---|")
    for name in HARDER if harder else USUAL:
        found = [paths(*clip) for clip in clips(folder, name, 10 if harder else 30, seed)]
        scores = np.array(
            [[*error_and_drift(tracked, true), *error_and_drift(own, true)] for tracked, own, true in found]
        )
        means.append(scores.mean(axis=0))
        typical[name] = found[scores[:, 1].argsort()[len(found) // 2]]
        print(f"| {name} |", *(f"{each:.2f} |" for each in means[-1]), flush=True)
    tracked, _, unfiltered, _ = np.mean(means, axis=0)
    print(f"Mean error: {tracked:.2f} tracked, {unfiltered:.2f} with no filter, a ratio of {tracked / unfiltered:.3f}.")
    if harder:
        hours = np.array([paths(*clip, every_estimate=7) for clip in clips(folder, "an hour", 3, seed)])
        for label, errors in zip(
            ("tracked", "no filter"), angle_deg(hours[:, :2], hours[:, 2:]).mean(axis=0), strict=True
        ):
            print(
                f"Error in each ten minutes of an hour, {label}:",
                *(f"{part.mean():.2f}" for part in np.array_split(errors, 6)),
            )
    elif plot_path:
        plot(typical, plot_path)


if __name__ == "__main__":
    main()
