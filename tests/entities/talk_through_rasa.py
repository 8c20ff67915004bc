"""Run by Rasa's own Python, in a copy of the assistant: `talk_through_rasa.py URL MESSAGE...`

Trains the assistant's rules, takes its NLU from the URL, and writes its answers to answers.json.
"""

import asyncio
import json
import sys
from pathlib import Path

from rasa.core.agent import Agent
from rasa.core.http_interpreter import RasaNLUHttpInterpreter
from rasa.model_training import train_core
from rasa.utils.endpoints import EndpointConfig


async def talk(model, url, messages):
    interpreter = RasaNLUHttpInterpreter(EndpointConfig(url))
    agent = Agent.load(model, http_interpreter=interpreter)
    answers = [[one["text"] for one in await agent.handle_text(text)] for text in messages]
    await interpreter.session.close()
    return answers


model = train_core("domain.yml", "config.yml", "data", "models")
Path("answers.json").write_text(json.dumps(asyncio.run(talk(model, sys.argv[1], sys.argv[2:]))))
