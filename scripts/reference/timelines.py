"""Writes timelines as other programs save them, and sed_eval's scores, for internal/format/timeline's tests.

It also checks that those programs read testdata/written.*, which the tests hold equal to what
soundbite writes. It needs praatio, praat-parselmouth, pympi-ling and sed_eval.
"""

import json
import random
from pathlib import Path
from typing import Any

import parselmouth
import pympi
import sed_eval
from praatio import textgrid

OUT = Path(__file__).resolve().parents[2] / "internal" / "timeline" / "testdata"
TIERS = {
    "food": [(0.5, 2.0, "Яблоко"), (2.0, 3.25, 'say "a" = 1 ! <&>')],
    "talk": [(1.0, 4.0, "speech")],
}
WRITTEN = [TIERS["food"], TIERS["talk"]]


def save_textgrids() -> None:
    grid = textgrid.Textgrid()
    for name, entries in TIERS.items():
        grid.addTier(textgrid.IntervalTier(name, entries, 0, 5))
    grid.addTier(textgrid.PointTier("bites", [(1.5, "bite")], 0, 5))
    grid.save(str(OUT / "praatio.TextGrid"), "long_textgrid", includeBlankSpaces=True)
    praat = parselmouth.read(str(OUT / "praatio.TextGrid"))
    praat.save_as_text_file(str(OUT / "praat-long.TextGrid"))
    praat.save_as_short_text_file(str(OUT / "praat-short.TextGrid"))


def save_eaf() -> None:
    eaf = pympi.Eaf()
    eaf.adocument["DATE"] = "2020-01-01T00:00:00Z"
    eaf.add_linked_file("file:///C:/old/lunch.wav", "./lunch.wav")
    for name, entries in TIERS.items():
        eaf.add_tier(name, part="p1")
        for start, end, text in entries:
            eaf.add_annotation(name, round(1000 * start), round(1000 * end), text)
    eaf.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    eaf.add_tier("mood", "gloss", parent="talk")
    eaf.add_ref_annotation("mood", "talk", 2000, "calm")
    (OUT / "pympi.eaf").unlink(missing_ok=True)
    eaf.to_file(str(OUT / "pympi.eaf"))


def check_written() -> None:
    path = str(OUT / "written.textgrid")
    grid = textgrid.openTextgrid(path, includeEmptyIntervals=False, reportingMode="error")
    assert [[tuple(entry) for entry in tier.entries] for tier in grid.tiers] == WRITTEN
    assert parselmouth.praat.call(parselmouth.read(path), "Get label of interval", 1, 3) == WRITTEN[0][1][2]
    eaf = pympi.Eaf(str(OUT / "written.eaf"))
    tiers = [eaf.get_annotation_data_for_tier(name) for name in eaf.get_tier_names()]
    assert [[(start / 1000, end / 1000, text) for start, end, text in tier] for tier in tiers] == WRITTEN


def scored_case(draw: random.Random) -> dict[str, Any]:
    """Crowds events together, with times on a grid, so that pairings compete and collars tie."""
    span = draw.choice([10, 600])
    starts = [draw.randrange(span) for _ in range(draw.randrange(1, 9))]
    truth = [(start / 10, (start + draw.randrange(1, 30)) / 10) for start in starts]
    predicted = []
    for start, end in draw.choices(truth, k=draw.randrange(1, 9)):
        moved = round(max(0, start + draw.randrange(-3, 4) / 10), 1)
        predicted.append((moved, round(max(moved + 0.1, end + draw.randrange(-8, 9) / 10), 1)))
    case: dict[str, Any] = {"truth": truth, "predicted": predicted}
    for name, metrics in {
        "byTime": sed_eval.sound_event.SegmentBasedMetrics(["a"]),
        "byEvent": sed_eval.sound_event.EventBasedMetrics(["a"]),
    }.items():
        metrics.evaluate(
            *([{"onset": a, "offset": b, "event_label": "a"} for a, b in side] for side in (truth, predicted))
        )
        counts = metrics.overall
        case[name] = {
            "true": int(counts["Nref"]),
            "predicted": int(counts["Nsys"]),
            "hits": int(counts["Ntp"]),
        }
    return case


def main() -> None:
    save_textgrids()
    save_eaf()
    check_written()
    draw = random.Random(0)
    cases = (json.dumps(scored_case(draw), separators=(",", ":")) for _ in range(100))
    (OUT / "sed_eval.json").write_text("[" + ",\n".join(cases) + "]\n")


if __name__ == "__main__":
    main()
