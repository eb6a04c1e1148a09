"""What the methods paragraph says of the judge."""

from labconsole.results.cell import CellResult
from labconsole.results.provenance import sampling_sentence
from labconsole.text import listed


def sentences(results: list[CellResult]) -> list[str]:
    records, endpoints = [record for result in results for record in result.records], results[0].plan.models
    found = []
    if judges := list(dict.fromkeys(judged.model for record in records for judged in record.judged.values())):
        found.append(
            f"Play was judged by code; verdicts on written strategies are model-labelled, by {listed(judges)}."
        )
        found += [sampling_sentence(f"{j} as a judge", endpoints[j], [{}]) for j in judges if j in endpoints]
    if overridden := sum(len(record.overrides) for record in records):
        found.append(f"Rubric verdicts overridden by the researcher: {overridden:,}.")
    return found
