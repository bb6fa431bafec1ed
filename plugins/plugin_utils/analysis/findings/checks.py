"""What in the data should make a reader doubt it. files/pages/advice.html.j2 says what to do about each finding."""

from dataclasses import dataclass, field

from ..records import Marks
from . import course, disturbances, numbers, precision
from .context import CannotCheck, Case, Check, CheckContext, folded, of_each, of_time_lines

# By the letter that marks the values concerned.
CHECKS: dict[str, tuple[str, Check]] = {
    "L": ("Bandwidth above the link rate", numbers.above_link),
    "V": ("Bandwidth above one of its ceilings", numbers.above_a_ceiling),
    "D": ("Bandwidth that the NIC's own counters do not confirm", numbers.against_the_wire),
    "H": ("Stalls during a point", of_time_lines(course.stall)),
    "M": ("A rate that was still drifting at the end", of_time_lines(course.drift, by_chance=True)),
    "F": ("Load that is not ours", of_time_lines(disturbances.foreign_load)),
    "A": ("Points that did not reach their offered rate", of_each(numbers.short_of_the_offer)),
    "X": ("CPUs, NIC and PMem that are not on one socket", disturbances.across_nodes),
    "C": ("UDP bandwidth that is only what was offered", numbers.capped_by_offer),
    "S": ("Percentiles from too few samples", numbers.few_samples),
    "R": ("Retransmissions during a point", disturbances.retransmissions),
    "E": ("Servers that failed after their client had ended", of_each(disturbances.failed_server)),
    "T": ("CPU throttling during a point", disturbances.throttling),
    "P": ("Pauses, congestion or damaged frames during a point", disturbances.link_trouble),
    "O": ("Other queue pairs on the NIC during a point", disturbances.other_users),
    "K": ("Kernel messages during a point", disturbances.kernel_messages),
    "U": ("Points that did not settle", course.unsettled),
    "W": ("Steady state not reached", course.not_steady),
    "I": ("Procedures that were interrupted", course.interrupted),
    "Q": ("Throughput that disagrees with latency and queue depth", numbers.against_depth),
    "J": ("Points of a slow series whose repeats were all too short", precision.too_short),
    "G": ("Points that did not reach the precision", precision.not_reached),
    "N": ("Noisy repeats", numbers.noise),
    "B": ("Series far from their baselines", numbers.far_from_baseline),
}
# The thresholds that the advice names.
LIMITS = {"N": numbers.NOISY_SPREAD, "B": numbers.FAR_RATIO}


@dataclass
class Finding:
    letter: str
    title: str
    cases: list[Case] = field(default_factory=list)
    # Why it could not be checked, or only in part.
    unchecked: str = ""


def findings_of(context: CheckContext) -> list[Finding]:
    """Returns a finding for each check that applies to the run, even if it found nothing."""
    findings = []
    for letter, (title, check) in CHECKS.items():
        finding = Finding(letter, title)
        try:
            for case in check(context):
                finding.cases.append(case)
        except CannotCheck as lack:
            if not str(lack):
                continue
            finding.unchecked = str(lack)
        finding.cases = folded(context.data, finding.cases)
        findings.append(finding)
    return findings


def marks_of(findings: list[Finding]) -> Marks:
    marks: Marks = {}
    for finding in findings:
        for key in (key for case in finding.cases for key in case.cells):
            marks.setdefault(key, set()).add(finding.letter)
    return marks
