"""Simulate what is missing, run each experiment's notebook, and write the report."""

import sys
from pathlib import Path

from specmmd import experiments
from specmmd.experiments._runner.plan import Plan
from specmmd.experiments._runner.settings import load_settings
from specmmd.experiments._runner.records import write_settings

NOTEBOOKS = Path(workflow.basedir, "notebooks")
# Figures and the report follow this code. Simulations follow their settings and versions alone.
LIBRARY = sorted(Path(experiments.__file__).parent.rglob("*.py"))
TEMPLATES = sorted(Path(experiments.__file__).parent.glob("_report/*.html"))
try:
    settings = load_settings(Path(workflow.basedir, "config"), config)
    plan = Plan(settings)
    plan.require_parameters(settings.parameters)
    plan.require_notebooks(NOTEBOOKS)
except ValueError as error:
    sys.exit(f"Bad setting. {error}")
FOLDER = settings.folder


def done(job):
    """A job's marker. The outcomes are no rule's output, since Snakemake deletes those to rerun."""
    return FOLDER / "outcomes" / ".done" / f"{job}_{plan.fingerprint(job)}"


onstart:
    write_settings(FOLDER, settings)


rule report:
    input:
        expand(FOLDER / "figures" / "{name}.png", name=plan.cells),
        TEMPLATES,
    output:
        FOLDER / "claims.csv",
        FOLDER / "provenance.json",
        page=FOLDER / "report.html",
    threads: 1
    shell:
        "{sys.executable:q} -m specmmd.experiments summarise {FOLDER:q} && "
        "{sys.executable:q} -m specmmd.experiments report {FOLDER:q} {output.page:q}"
        " --notebooks {NOTEBOOKS:q}"


rule figure:
    input:
        lambda wildcards: [done(job) for job in plan.jobs_of(wildcards.name)],
        LIBRARY,
        notebook=lambda wildcards: plan.notebook(wildcards.name, NOTEBOOKS),
    output:
        multiext(str(FOLDER / "figures" / "{name}"), ".png", ".pdf"),
        FOLDER / "tables" / "{name}.csv",
        notebook=FOLDER / "notebooks" / "{name}.ipynb",
    log:
        FOLDER / "logs" / "{name}.log",
    params:
        settings=lambda wildcards: plan.figure_fingerprint(wildcards.name),
    threads: 1
    priority: 10**6
    shell:
        "{sys.executable:q} -m papermill -k python3 --no-progress-bar --log-level ERROR"
        " {input.notebook:q} {output.notebook:q}"
        " -r name {wildcards.name:q} -r folder {FOLDER:q} -r output {FOLDER:q}"
        " 2> {log:q} || (cat {log:q} >&2; false)"


rule simulate:
    output:
        touch(FOLDER / "outcomes" / ".done" / "{job}_{fingerprint}"),
    threads: 1
    shell:
        "NUMBA_NUM_THREADS={threads} "
        "{sys.executable:q} -m specmmd.experiments simulate {FOLDER:q} {wildcards.job:q}"
