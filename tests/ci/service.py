"""A synthetic stand-in for the comment APIs of GitHub and GitLab, on the loopback address.

usage: service.py DIRECTORY

It writes its port to DIRECTORY/port, and a line for each request to `requests`. Its comments are
in `comments.json`. Each line of `faults` is "METHOD PATTERN ACTION [ARGUMENT...]", and is used up
by the first request that it matches, unless the action ends with "!".
"""

import json
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

HOME = Path(sys.argv[1])
LOCK = threading.Lock()
# The token of GitHub Actions, and that of an app, belong to no user.
ACCOUNTS = {
    "actions-token": ("github-actions[bot]", False),
    "app-token-1": ("helper[bot]", False),
    "user-token": ("robot", True),
    "read-only-token": ("github-actions[bot]", False),
}
GITHUB = re.compile(r"/repos/owner/name/issues/(?:7/comments|comments/(\d+))$")
GITLAB = re.compile(r"/projects/(?:42|group%2Fname)/(?:merge_requests|issues)/7/notes(?:/(\d+))?$")


def load():
    path = HOME / "comments.json"
    return json.loads(path.read_text()) if path.exists() else []


def save(comments):
    (HOME / "comments.json").write_text(json.dumps(comments))


def take_fault(method, path):
    file = HOME / "faults"
    lines = file.read_text().splitlines() if file.exists() else []
    for line in lines:
        wanted, pattern, action, *arguments = line.split()
        if wanted == method and re.search(pattern, path):
            if not action.endswith("!"):
                lines.remove(line)
                file.write_text("\n".join(lines) + "\n" if lines else "")
            return action.rstrip("!"), arguments
    return None, []


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body=None, headers=()):
        if body is None:
            body = b""
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def shown(self, comment):
        author = {"author": {"username": comment["by"]}} if self.is_gitlab \
            else {"user": {"login": comment["by"]}}
        return {"id": comment["id"], "body": comment["body"], **author}

    def list_comments(self):
        query = parse_qs(urlsplit(self.path).query)
        size = min(int(query.get("per_page", [20 if self.is_gitlab else 30])[0]), 100)
        page = int(query.get("page", [1])[0])
        comments = load()
        if self.is_gitlab and query.get("sort") != ["asc"]:
            comments.reverse()
        headers = []
        if page * size < len(comments) and self.is_gitlab:
            headers = [("X-Next-Page", str(page + 1))]
        elif page * size < len(comments):
            url = f"http://{self.headers['Host']}{urlsplit(self.path).path}?per_page={size}&page="
            headers = [("Link", f'<{url}1>; rel="first", <{url}{page + 1}>; rel="next"')]
        return 200, [self.shown(c) for c in comments[(page - 1) * size:page * size]], headers

    def change(self, number, account, max_size):
        comments = load()
        comment = next((c for c in comments if c["id"] == number), None)
        if number and not comment:
            return 404, {"message": "Not Found"}
        if self.command == "DELETE":
            save([c for c in comments if c is not comment])
            return 204, None
        body = json.loads(self.body)["body"]
        if len(body) > max_size:
            return 422, {"message": "Validation Failed"}
        if self.is_gitlab and re.search(r"^/\w", body, re.M):
            return 202, {"commands_changes": {}}
        if not comment:
            comment = {"id": 5_000_000_000 + len(comments), "by": account}
            comments.append(comment)
        comment["body"] = body.rstrip() if self.is_gitlab else body
        save(comments)
        return 200 if number else 201, self.shown(comment)

    def serve(self, max_size=None):
        path = urlsplit(self.path).path.removeprefix("/moved")
        if self.token not in ACCOUNTS:
            return 401, {"message": f"Bad credentials: {self.token}"}
        account, is_user = ACCOUNTS[self.token]
        refusal = 403, {"message": "Resource not accessible by integration"}
        if path == "/user":
            key = "username" if self.is_gitlab else "login"
            return (200, {key: account}) if is_user else refusal
        match = (GITLAB if self.is_gitlab else GITHUB).match(path)
        editing = "PUT" if self.is_gitlab else "PATCH"
        if not match or self.command not in ((editing, "DELETE") if match[1] else ("GET", "POST")):
            return 404, {"message": "Not Found"}
        if self.command == "GET":
            return self.list_comments()
        if self.token == "read-only-token":
            return refusal
        return self.change(int(match[1] or 0), account,
                           max_size or (1_000_000 if self.is_gitlab else 65_536))

    def serve_with(self, action, arguments):
        """None leaves the request without an answer."""
        headers = [tuple(a.split("=", 1)) for a in arguments if "=" in a]
        if action == "status":
            words = " ".join(a for a in arguments[1:] if "=" not in a)
            return int(arguments[0]), {"message": words}, headers
        if action == "redirect":
            return int(arguments[0]), None, [("Location", arguments[1] + self.path)]
        if action == "garbage":
            return 200, b"<html>"
        if action == "flood":
            return 200, bytes(int(arguments[0]))
        if action == "unseen":
            return 200, []
        if action == "limit":
            return self.serve(int(arguments[0]))
        if action == "link":
            return 200, [], [("Link", f'<{arguments[0]}>; rel="next"')]
        if action == "vanish":
            save([])
        if action in ("late", "drop"):
            return None
        answer = self.serve()
        return {"done-then-fail": (502, None), "done-then-hang": None}.get(action, answer)

    def handle_any(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.is_gitlab = "PRIVATE-TOKEN" in self.headers
        self.token = self.headers.get("PRIVATE-TOKEN") or \
            self.headers.get("Authorization", "").removeprefix("Bearer ")
        with LOCK:
            with open(HOME / "requests", "a") as log:
                print(f"{time.time():.2f} {self.command} {self.path}", file=log)
            action, arguments = take_fault(self.command, self.path)
            answer = self.serve_with(action, arguments)
            if self.command == "POST" and action != "late" and self.server.delayed:
                self.server.delayed.pop().serve()
            if action == "late":
                self.server.delayed.append(self)
        if answer:
            self.answer(*answer)
        elif action != "drop":
            time.sleep(10)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = handle_any


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
server.delayed = []
(HOME / "port.new").write_text(str(server.server_address[1]))
(HOME / "port.new").rename(HOME / "port")
server.serve_forever()
