"""Evaluations of one decision table per CPU-second, beside SpiffWorkflow's in the same run."""

import time
from itertools import product
from types import SimpleNamespace

from SpiffWorkflow.bpmn.script_engine import PythonScriptEngine
from SpiffWorkflow.dmn.parser.BpmnDmnParser import BpmnDmnParser

from approvals import dmn
from tests.approvals.dmn.models import decision, model, table
from tests.benchmarks.bench import Figure

ROUNDS = 7
# Cells that mean the same in FEEL and in SpiffWorkflow's Python.
RULES = [
    (">= 18", '"low"', '"approved"'),
    (">= 18", '"medium"', '"referred"'),
    (">= 18", '"high"', '"declined"'),
    ("< 18", "-", '"declined"'),
]
ROWS = [{"age": age, "risk": risk} for age, risk in product(range(10, 70), ("low", "medium", "high"))] * 5
MODEL = model(decision("Approval", table(["age", "risk"], ["status"], RULES)))


def ours():
    decisions = dmn.parse(MODEL)
    return lambda row: decisions.evaluate("Approval", row).value


def spiffworkflow():
    parser = BpmnDmnParser()
    parser.add_dmn_str(MODEL)
    engine = parser.get_engine("Approval", None)
    # The engine alone, with no workflow around it: it reads only these two attributes of its task.
    workflow = SimpleNamespace(script_engine=PythonScriptEngine(), data_objects={})
    return lambda row: engine.result(SimpleNamespace(data=row, workflow=workflow))["status"]


def cpu_seconds(evaluate):
    started = time.process_time()
    for row in ROWS:
        evaluate(row)
    return time.process_time() - started


def run(bench):
    engines = ours(), spiffworkflow()
    assert [engines[0](row) for row in ROWS] == [engines[1](row) for row in ROWS]
    rounds = [[cpu_seconds(engine) for engine in engines] for _ in range(ROUNDS)]
    our_rate, their_rate = (len(ROWS) / min(seconds) for seconds in zip(*rounds, strict=True))
    detail = f"Countersign {our_rate:,.0f} a CPU-second; SpiffWorkflow {their_rate:,.0f}"
    yield Figure("Decision table evaluations, to SpiffWorkflow's", our_rate / their_rate, detail, at_least=3)
