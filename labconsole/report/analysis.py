"""The methods' paragraph on the analysis. It names only the tests that were made."""

from labconsole.results.cell import CellResult
from labconsole.results.findings import Finding, findings
from labconsole.studies.dalbo import strategies
from labconsole.studies.sreedhar import methods as sreedhar
from labconsole.text import count, listed


def analysis(results: list[CellResult]) -> list[str]:
    if not results:
        return []
    compared = [measure for result in results for measure in result.compared]
    by_match = any(result.tested_by_match for result in results)
    unit = "match where several students played one, and otherwise the subject" if by_match else "subject"
    outcomes = list(dict.fromkeys(f"{m.what} ({m.when})" if m.when else m.what for m in compared))
    sentences = [f"The outcome{' was' if len(outcomes) == 1 else 's were'} {listed(outcomes)}."] if outcomes else []
    if results[0].cell.run:
        sentences.append("No cells were pooled, and a subject that several runs hold was counted once.")
    sentences += [f"The unit of analysis was the {unit}.", *_exclusions(results), *_tests(findings(results))]
    if any(measure.yes_or_no for measure in compared):
        sentences.append("Yes-or-no outcomes had Wilson's and Newcombe's intervals.")
    if margin := results[0].data.analysis.margin:
        size = f"{margin.size * 100:g}% of each outcome's range" if margin.of_the_range else f"{margin.size:g}"
        sentences.append(f"Equivalence with the humans was judged by two one-sided tests, at a margin of {size}.")
    sentences += [*strategies.sentences(results), *sreedhar.sentences(results)]
    if sources := [
        f"{tables.who} ({tables.source})" if tables.registered else tables.source
        for result in results
        if (tables := result.reference.tables)
    ]:
        sentences.append(f"Human data: {'. '.join(dict.fromkeys(sources))}.")
    return sentences


def _exclusions(results: list[CellResult]) -> list[str]:
    sentences = []
    if intervened := sum(result.intervened for result in results):
        handling = "included" if results[0].includes_intervened else "left out"
        sentences.append(f"The experimenter intervened in {count(intervened, 'subject')}, {handling} here.")
    if any(result.checks[1] for result in results):
        failed = sum(result.failed_checks for result in results)
        handling = "left out" if results[0].data.analysis.passed_only else "kept"
        sentences.append(f"Subjects who got a comprehension question wrong ({failed:,}) were {handling}.")
    return sentences


def _tests(every: list[Finding]) -> list[str]:
    between = [finding for finding in every if finding.contrast.kind != "humans"]
    methods = [c.test.method for finding in every for c in finding.comparisons if c.test]
    sentences = (
        [f"{'Cells' if between else 'Models and humans'} were compared by {listed(methods)}."] if methods else []
    )
    if averaged := [finding.estimate.method for finding in between if len(finding.comparisons) > 1]:
        sentences.append(
            "Where several pairs of cells differed in the same one setting, their differences were averaged and "
            f"tested by {listed(averaged)}."
        )
    if len(between) > 1:
        sentences.append(
            f"A difference is reported as a finding if p < 0.05 after Holm's adjustment over all {len(between):,}. "
            "Intervals are not adjusted."
        )
    if any(finding.variants for finding in every):
        sentences.append("It holds in a variant if it has the same sign there, with p < 0.05 before adjustment.")
    return sentences
