"""An agent that asks before it acts. Run it with: dogwatch run -- python3 agent.py"""

import json

print(json.dumps({"type": "step", "tool": "build", "output": "ok"}))
print(json.dumps({"type": "pause", "resume_token": "deploy", "message": "Deploy to production?"}))
answer: dict[str, str] = json.loads(input())
deployed: bool = answer["type"] == "resume"
print(json.dumps({"type": "metric", "name": "deploys", "add": int(deployed)}))
print(json.dumps({"type": "result", "output": "deployed" if deployed else "not deployed"}))
