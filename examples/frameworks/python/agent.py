"""The shop's support assistant: a tool loop on Anthropic's Messages API."""

import json
import os
from urllib.parse import quote
from urllib.request import Request, urlopen

ANTHROPIC_BASE_URL = os.environ.get("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
SHOP_API_URL = os.environ.get("SHOP_API_URL", "http://127.0.0.1:4330")
MAX_STEPS = 5

INSTRUCTIONS = """You are the support assistant of a kitchenware shop. Be brief.
Look an order up once, and then answer from what you found. Quote numbers, times and references exactly.
Refund an order's total only if the order is refundable. If a tool fails, give its reason and wait for the customer."""


def request_json(url, body=None, headers=None):
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"content-type": "application/json", **(headers or {})})
    with urlopen(request, timeout=120) as response:
        return json.load(response)


def find_order(order_id):
    """Looks up an order."""
    return request_json(f"{SHOP_API_URL}/orders/{quote(order_id, safe='')}")


def issue_refund(order_id, amount):
    """Pays an amount back to the customer."""
    return request_json(f"{SHOP_API_URL}/refunds", {"order_id": order_id, "amount": amount})


def get_opening_hours():
    """Says when the shop is open."""
    return {"days": "Monday to Saturday", "opens": "09:00", "closes": "17:30"}


def describe(function, **types):
    properties = {name: {"type": kind} for name, kind in types.items()}
    schema = {"type": "object", "properties": properties, "required": list(types)}
    return {"name": function.__name__, "description": function.__doc__, "input_schema": schema}


FUNCTIONS = {function.__name__: function for function in (find_order, issue_refund, get_opening_hours)}
TOOLS = [
    describe(find_order, order_id="string"),
    describe(issue_refund, order_id="string", amount="number"),
    describe(get_opening_hours),
]


def call_model(messages):
    body = {
        "model": os.environ.get("ANTHROPIC_MODEL", "claude-sonnet-4-5"),
        "max_tokens": 4096,
        "thinking": {"type": "enabled", "budget_tokens": 1024},
        "system": INSTRUCTIONS,
        "tools": TOOLS,
        "messages": messages,
    }
    headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "anthropic-version": "2023-06-01"}
    return request_json(f"{ANTHROPIC_BASE_URL}/v1/messages", body, headers)


def run_tool(call):
    result = {"type": "tool_result", "tool_use_id": call["id"]}
    try:
        return {**result, "content": json.dumps(FUNCTIONS[call["name"]](**call["input"]))}
    except Exception as error:
        return {**result, "content": str(error), "is_error": True}


def answer(messages):
    """Returns the reply to the last message, and adds everything that led to it to `messages`."""
    for _ in range(MAX_STEPS):
        response = call_model(messages)
        content = response["content"]
        messages.append({"role": "assistant", "content": content})
        if response["stop_reason"] != "tool_use":
            return "".join(block["text"] for block in content if block["type"] == "text")
        results = [run_tool(block) for block in content if block["type"] == "tool_use"]
        messages.append({"role": "user", "content": results})
    raise RuntimeError(f"The model still called tools after {MAX_STEPS} steps")
