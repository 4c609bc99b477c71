"""A scripted stand-in for the agents' models, so that real agents run offline.

`turn` reads a request, whichever API it came by. `script` and `refusals` decide the answer, from a `%%word` in the
prompt or from a file in the home folder. `tools` spells a tool call the way each agent wants it, and `wire` sends the
answer. Every turn is logged as a JSON line: the ground truth for what the agent was told, and when it was busy.
"""
