import json
import os
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agent import answer

sessions = {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)

    def do_POST(self):
        if self.path != "/chat":
            return self.send_error(404)
        try:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            messages = [*sessions.get(request["session_id"], []), {"role": "user", "content": request["message"]}]
            body = json.dumps({"reply": answer(messages)}).encode()
        except Exception:
            traceback.print_exc()
            return self.send_error(500)
        sessions[request["session_id"]] = messages
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingHTTPServer):
    # The default of 5 drops connections when many customers write at once.
    request_queue_size = 128


Server(("127.0.0.1", int(os.environ.get("PORT", 4334))), Handler).serve_forever()
