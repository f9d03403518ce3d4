"""Adds issues, labels and milestones that no task is about, to a running Gitea."""
import base64
import json
import urllib.request

opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
headers = {"Authorization": "Basic " + base64.b64encode(b"jonah:tide-pool-42").decode(), "Content-Type": "application/json"}


def post(path, body):
    url = "http://127.0.0.1:8801/api/v1/repos/harbor/" + path
    opener.open(urllib.request.Request(url, json.dumps(body).encode(), headers))


for repository in ["tidewatch", "dockside"]:
    post(f"{repository}/labels", {"name": "accessibility", "color": "5319e7"})
    post(f"{repository}/milestones", {"title": "v1.0"})
    for area in ["Billing", "Help page", "Printing"]:
        post(f"{repository}/issues", {"title": f"{area} needs a review"})
