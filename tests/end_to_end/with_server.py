"""Runs a command whose last argument is a page of a server on loopback, and gives it that page's URL."""

import http.server
import subprocess
import sys
import threading
import time

PAGE = b"<table><tr><th>Compute Capability<th>Data Center<tr><td>9.0<td>NVIDIA H100</table>"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/slow":
            time.sleep(30)
        self.send_response({"/moved": 301, "/gone": 404}.get(self.path, 200))
        self.send_header("Location", "/page")
        self.end_headers()
        self.wfile.write(PAGE)

    def log_message(self, *_):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(subprocess.call([*sys.argv[1:-1], f"http://127.0.0.1:{server.server_port}{sys.argv[-1]}"]))
