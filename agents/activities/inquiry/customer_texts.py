"""The words that a customer reads. They follow the customer's language, and not that of whoever is signed in."""

from typing import NamedTuple


class Wording(NamedTuple):
    letter: str
    subject: str
    request: str
    question: str
    comma: str
    closings: dict[str, str]
    headers: dict[str, str]


BY_LANGUAGE = {
    "en": Wording(
        letter="letter_en",
        subject="Questions about your inquiry {number}",
        request="To prepare the quotation, we need a few details of your bill of materials.",
        question="- Line {line} ({part}): {needed}",
        comma=", ",
        closings={"formal": "Yours sincerely,", "warm": "Best regards,"},
        headers={
            "inquiry": "Inquiry",
            "line_no": "Line",
            "needed": "Please fill in",
            "mpn": "Manufacturer part number",
            "manufacturer": "Manufacturer",
            "quantity": "Quantity per board",
            "unit": "Unit",
            "description": "Description",
            "designators": "Designators",
            "value": "Value",
            "footprint": "Footprint",
            "remark": "Remark",
            "as_sent": "Check code (please leave)",
        },
    ),
    "zh-hans": Wording(
        letter="letter_zh",
        subject="关于询价 {number} 的待确认事项",
        request="为便于准确报价，物料清单中有以下信息需要您确认。",
        question="- 第 {line} 行（{part}）：{needed}",
        comma="、",
        closings={"formal": "顺颂商祺", "warm": "祝好"},
        headers={
            "inquiry": "询价单号",
            "line_no": "行号",
            "needed": "请填写",
            "mpn": "制造商型号",
            "manufacturer": "制造商",
            "quantity": "单板用量",
            "unit": "单位",
            "description": "描述",
            "designators": "位号",
            "value": "参数值",
            "footprint": "封装",
            "remark": "备注",
            "as_sent": "校验码（请勿修改）",
        },
    ),
}


def needed(language: str, fields: list[str]) -> str:
    wording = BY_LANGUAGE[language]
    return wording.comma.join(wording.headers.get(name, name) for name in fields)
