"""How often the text of a file comes back whole, saved in each way that its language ordinarily is.

python benchmarks/encodings_saved.py        # the texts are model-written
"""

from collections.abc import Iterator

from citewell.ingest import Unreadable
from citewell.ingest.text.encoding import decode

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
TEXTS = {
    "cp1252": [
        "It’s £5 – “cheap”.",
        "The fee is £250 a day.",
        "The fee is €250 a day.",
        "Keep it below 20 °C.",
        "Zoë",
        "José García",
        "Café",
        "Müller",
        "São Paulo",
        "Malmö",
        "Søren Ågård",
        "£12.50",
        "Price (£)",
        "¥300",
        "5 µg",
        "±3",
        "§ 4",
        "1\xa0200",
        "½ day",
        "Acme™ ©2024",
        "Le café coûte 3,50 € à Noël.",
        "Größe und Maße: 5 m², 20 °C.",
        "La información está en el año próximo.",
        "Informação não disponível.",
    ],
    "cp1250": ["Wniosek należy złożyć u przełożonego.", "Žádost o dovolenou schvaluje vedoucí oddělení."],
    "cp1251": ["Сотрудники получают двадцать дней отпуска в год.", "Иван Петров"],
    "koi8_r": ["Сотрудники получают двадцать дней отпуска в год."],
    "cp1253": ["Οι υπάλληλοι δικαιούνται είκοσι ημέρες άδειας."],
    "cp1254": ["Çalışanların yılda yirmi gün izin hakkı vardır."],
    "cp1255": ["כל עובד זכאי לעשרים ימי חופשה בשנה."],
    "cp1256": ["يحق لكل موظف عشرون يوما من الإجازة."],
    "cp1257": ["Darbuotojai turi dvidešimt atostogų dienų per metus, prašymą tvirtina vadovė."],
    "cp874": ["พนักงานมีสิทธิลาพักร้อนปีละยี่สิบวัน"],
    "cp932": ["従業員は毎年二十日の有給休暇を取ることができます。", "東京都"],
    "euc_jp": ["従業員は毎年二十日の有給休暇を取ることができます。"],
    "gbk": ["员工每年有二十天的年假，请假之前必须先得到主管的同意。", "北京市"],
    "big5": ["員工每年有二十天的年假，請假之前必須先得到主管的同意。"],
    "euc_kr": ["직원은 매년 이십일의 유급 휴가를 사용할 수 있습니다."],
    "mac_roman": ["Le café coûte trois euros à Noël, déjà payé."],
}
SETTINGS = (
    "{}",
    "name,amount\r\nAnn,10\r\n{},20\r\nBo,30\r\n",
    "# Leave\n\nStaff get twenty days of leave a year, and may carry five over.\n\n{}\n\nAsk your manager first.\n",
    "id;item;amount\n" + "17;plain row;4.50\n" * 20_000 + "18;{};5\n",
)


def cases() -> Iterator[tuple[str, str]]:
    for legacy, texts in TEXTS.items():
        for text in texts:
            yield from ((setting.format(text), legacy) for setting in SETTINGS)
            yield from ((setting.format(text), name) for setting in SETTINGS[:3] for name in UNICODE)


def reads_back(text: str, encoding: str) -> bool:
    try:
        return decode(text.encode(encoding)) == text
    except Unreadable:
        return False


if __name__ == "__main__":
    results = [(text, encoding, reads_back(text, encoding)) for text, encoding in cases()]
    for text, encoding, right in results:
        if not right:
            print(f"{encoding:10} {text[-70:]!r}")
    print(f"{sum(right for *_, right in results)} of {len(results)}")
