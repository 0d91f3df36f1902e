"""A pull agent: it asks the gateway for turns, so it needs no open port.

AGENT_TOKEN=... GATEWAY_URL=http://127.0.0.1:8080 python3 examples/pull-python/agent.py
"""
import http.client
import json
import os
import sys
import time
import urllib.request

GATEWAY = os.environ.get("GATEWAY_URL", "http://127.0.0.1:8080").rstrip("/")
TOKEN = os.environ.get("AGENT_TOKEN") or sys.exit("set AGENT_TOKEN to the agent's token")


def post(path, token, body):
    headers = {"Authorization": "Bearer " + token, "Content-Type": "application/json"}
    request = urllib.request.Request(GATEWAY + path, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request, timeout=40) as response:
        return json.load(response)


def answer(turn):
    """Your agent goes here."""
    text = "\n".join(message["text"] for message in turn["messages"])
    if "person" in text.lower():
        return {"messages": [{"text": "I will fetch someone."}], "handoff": {"reason": "asked for a person"}}
    return {"messages": [{"text": "You said: " + text}]}


while True:
    try:
        for turn in post("/v1/agent/claim", TOKEN, {"max": 1, "wait": "25s"})["items"]:
            post(f"/v1/turns/{turn['id']}/reply", turn["token"], answer(turn))
    except (OSError, http.client.HTTPException) as error:
        if getattr(error, "code", None) == 401:
            sys.exit("the gateway does not know AGENT_TOKEN")
        # Nothing is lost: a turn without a reply comes back when its lease ends.
        print("trying again:", error, file=sys.stderr)
        time.sleep(2)
