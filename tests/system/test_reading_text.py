"""Files become bytes or text, whatever editor saved them."""

import pytest

from redproof.model.errors import RedproofError
from redproof.system.text import decode, read_bytes

pytestmark = pytest.mark.fast


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(
            (name, "## Critérios de aceitação\n- O pedido não expira\n")
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")
        ),
        ("cp1252", "## Akzeptanzkriterien\n- Die Größe wird geprüft\n"),
        ("cp1252", "Acceptance criteria\n• It’s “expired” – at 10\n"),
        ("cp1252", "# Café\n- The naïve café order is rejected\n"),
        ("cp1252", "## Critères\n- La commande expire à l'heure prévue, très tôt\n"),
        ("cp1251", "## Критерии приемки\n- Заказ истекает в указанный срок\n- Отрицательное время отклоняется\n"),
        ("shift_jis", "## 受け入れ条件\n- 注文は期限になると失効します\n- 負の時刻は拒否されます\n"),
    ],
)
def test_encodings(encoding, text):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


def test_bytes_come_as_they_are_up_to_the_limit(tmp_path):
    file = tmp_path / "report.xml"
    file.write_bytes(b"\xe9\r\n")
    assert read_bytes(str(file), "the report", 3) == b"\xe9\r\n"
    with pytest.raises(RedproofError, match="is larger than"):
        read_bytes(str(file), "the report", 2)
