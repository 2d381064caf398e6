"""The config's JSON Schema, for editors: `python -m mmm.config.json_schema > docs/config.schema.json`."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from mmm.config.meanings import meanings
from mmm.config.schema import Config


class _WithMeanings(GenerateJsonSchema):
    def model_schema(self, schema: Any) -> JsonSchemaValue:
        block = super().model_schema(schema)
        for key, meaning in meanings(schema["cls"]).items():
            block["properties"][key] |= {"description": meaning} if meaning else {}
        return block


def json_schema() -> dict[str, Any]:
    """Pydantic's schema, widened by the short forms that our validators accept before it looks."""
    schema = Config.model_json_schema(schema_generator=_WithMeanings)
    blocks = schema["$defs"]
    for block in blocks.values():
        if "required" not in block:
            block["type"] = ["object", "null"]
    for key in ("media", "organic", "controls", "funnel"):
        _also(schema, key, {"type": "array", "items": {"type": ["string", "integer"]}})
    for key in ("organic", "controls", "funnel"):
        _also(schema, key, {"type": "null"})
    _also(schema, "baseline", {"enum": ["none", True, False]})
    _also(schema, "consensus", {"type": "boolean"})
    _also(schema, "fiscal_year_starts", {"type": "integer", "minimum": 1, "maximum": 12})
    _also(schema, "margin", {"type": "string", "pattern": "%$"})
    for key, block in (("spend_file", "SpendFileConfig"), ("controls_file", "ControlsFileConfig")):
        item = {"anyOf": [{"type": "string"}, {"$ref": f"#/$defs/{block}"}]}
        _also(blocks["DataConfig"], key, {"type": ["string", "array"], "items": item})
    for channel in ("PaidConfig", "OrganicConfig"):
        for key, block in (("adstock", "AdstockConfig"), ("saturation", "SaturationConfig")):
            _also(blocks[channel], key, {"enum": blocks[block]["properties"]["kind"]["enum"]})
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _also(block: dict[str, Any], key: str, short_form: dict[str, Any]) -> None:
    setting = block["properties"][key]
    notes = {name: setting.pop(name) for name in ("description", "default", "title") if name in setting}
    block["properties"][key] = {"anyOf": [*setting.get("anyOf", [setting]), short_form], **notes}


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=1))
