"""Adds a flow, and a node in each flow, that no task is about, to a running Node-RED."""
import json
import urllib.request

opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
URL = "http://127.0.0.1:8804/flows"

nodes = json.load(opener.open(URL))
added = [{"id": f"{tab['id']}-extra", "type": "function", "z": tab["id"], "name": "Round off", "func": "return msg;",
          "outputs": 1, "x": 130, "y": 400, "wires": [[]]} for tab in nodes if tab["type"] == "tab"]
flows = [nodes[0], {"id": "yard", "type": "tab", "label": "Yard"}, *added, *nodes[1:]]
opener.open(urllib.request.Request(URL, json.dumps(flows).encode(), {"Content-Type": "application/json"}))
