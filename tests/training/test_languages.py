"""A bot in any script works with no option. The examples are model-written."""

import pytest

from intentry.data.records import Example
from intentry.data.scripts import script_of
from intentry.detection.detector import Detector
from intentry.naming.namer import Namer
from intentry_training.encoder_choice import choose_encoder
from intentry_training.settings import DEFAULT_ENCODER, MULTILINGUAL_ENCODER

BOT = {
    "refund": [
        *("我要退款", "怎么申请退款", "退款什么时候到账"),
        *("я хочу вернуть деньги", "когда вернут деньги за заказ", "где мой возврат денег"),
    ],
    "password": [
        *("我忘记密码了", "怎么修改密码", "密码不对登录不了"),
        *("я забыл пароль", "как сменить пароль", "не подходит пароль"),
    ],
}
ENGLISH = [Example(f"where is order {number}", "track") for number in range(50)]


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("où est ma commande ?", "Latin"),
        ("ＷＨＥＲＥ", "Latin"),
        ("我的iPhone坏了", "Han"),
        ("キャンセルしたい", "Japanese"),
        ("[email] где заказ", "Cyrillic"),
        ("पासवर्ड भूल गया", "Devanagari"),
        ("[phone] 42 👍", None),
    ],
)
def test_scripts(text, script):
    assert script_of(text) == script


def test_stray_messages_do_not_choose_the_encoder():
    strays = [Example("привет", "greet"), *(Example(text, None) for text in BOT["refund"])]
    log = [one.text for one in ENGLISH]
    assert choose_encoder("auto", ENGLISH + strays, [*log, "你好"]).name == DEFAULT_ENCODER
    assert choose_encoder("auto", ENGLISH, log + 2 * BOT["refund"]).name == MULTILINGUAL_ENCODER
    assert choose_encoder("auto", ENGLISH, [], MULTILINGUAL_ENCODER).name == MULTILINGUAL_ENCODER
    assert choose_encoder("mine", [Example("привет", "greet")]) == ("mine", None)


def test_a_bot_in_chinese_and_russian(quick_train):
    bundle = quick_train([Example(text, intent) for intent, some in BOT.items() for text in some])
    assert bundle.manifest.encoder == MULTILINGUAL_ENCODER
    assert "100% of the messages in the examples" in bundle.manifest.encoder_reason
    detector = Detector(bundle)
    expected = {
        "请给我退款": "refund",
        "помогите, забыла свой пароль": "password",
        "谢谢": None,
        "какая завтра погода": None,
    }
    assert [one.intent for one in detector.detect(list(expected))] == list(expected.values())

    clusters = {
        "返金": ["返金はいつですか", "返金してください", "まだ返金されていません"],
        "คืนเงิน": ["ฉันต้องการขอคืนเงิน", "เมื่อไหร่จะได้คืนเงิน", "ยังไม่ได้รับการคืนเงินเลย"],
        "पासवर्ड": ["मेरा पासवर्ड भूल गया", "मुझे पासवर्ड बदलना है", "पासवर्ड कैसे बदलें"],
        "доставка": ["а сколько стоит доставка", "а доставка платная", "а есть доставка в Омск"],
    }
    names = Namer(None, detector.encoder).name_clusters(list(clusters.values()))
    for word, one in zip(clusters, names, strict=True):
        assert word in one.name and len(one.name) <= 16
