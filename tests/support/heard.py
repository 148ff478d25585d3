"""An Output that keeps what a node sends to it."""

import asyncio


class Heard:
    def __init__(self):
        self.said = self.thought = ""
        self.details = []
        self.spoke = asyncio.Event()

    def text(self, chunk):
        self.said += chunk
        self.spoke.set()

    def reasoning(self, chunk):
        self.thought += chunk

    def working(self, detail=""):
        self.details.append(detail)
