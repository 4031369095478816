"""Runs the steps of action.yml as a runner would, for the expressions that the file uses.

usage: run_action.py ACTION [INPUT=VALUE...]    prints the outputs, and exits as the job would
       run_action.py ACTION --as-workflow       prints the steps as a workflow, for actionlint
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

COMMENT_CONDITION = ("${{ !cancelled() && inputs.comment == 'true' && "
                     "(github.event.pull_request.number || inputs.issue) }}")


def as_workflow(action):
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"],
           "outputs": {name: output["value"] for name, output in action["outputs"].items()}}
    print(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}))


def run(action, settings):
    values = {"github.token": os.environ.pop("GITHUB_TOKEN"), "toJSON(matrix)": "null"}

    def expand(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda match: values[match[1]], text)

    for name, declared in action["inputs"].items():
        values[f"inputs.{name}"] = settings.get(name) or expand(declared["default"])
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_text())
    wants_comment = values["inputs.comment"] == "true" and \
        ("pull_request" in event or values["inputs.issue"])

    status = 0
    for step in action["runs"]["steps"]:
        if not {None: status == 0, COMMENT_CONDITION: wants_comment}[step.get("if")]:
            continue
        with tempfile.NamedTemporaryFile("r") as outputs:
            variables = {name: expand(value) for name, value in step.get("env", {}).items()}
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], stdout=sys.stderr,
                                  env={**os.environ, **variables, "GITHUB_OUTPUT": outputs.name})
            for line in outputs.read().splitlines():
                name, value = line.split("=", 1)
                values[f"steps.{step['id']}.outputs.{name}"] = value
        status = status or done.returncode
    print(json.dumps({name: expand(output["value"]) for name, output in action["outputs"].items()}))
    sys.exit(status)


action = yaml.safe_load(Path(sys.argv[1]).read_text())
if sys.argv[2:] == ["--as-workflow"]:
    as_workflow(action)
else:
    run(action, dict(setting.split("=", 1) for setting in sys.argv[2:]))
