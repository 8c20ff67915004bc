"""Made-up personal data, spelt in the ways that people type and paste it."""

import string
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

import phonenumbers
from stdnum import iban, luhn

from intentry.data.redaction import find_personal_data


class Spelling(NamedTuple):
    before: str
    value: str
    after: str

    @property
    def text(self) -> str:
        return "".join(self)

    def is_masked(self) -> bool:
        """Whether no letter or digit of the value is left."""
        spans = find_personal_data(self.text)
        return all(
            any(start <= at < end for start, end, _ in spans)
            for at, character in enumerate(self.value, len(self.before))
            if character.isalnum()
        )


_SEPARATORS = [
    *["", " ", "  ", "\t", "\n", "\r\n", "-", " - ", "--", ".", "/", " / ", "_"],
    *"\u00a0\u2009\u202f\u3000\u200b\u00ad\u2010\u2011\u2013\u2014\u2212\u00b7",
]
_ZEROS = "000000０٠۰०০๐𝟎"
_OPENINGS = ["", "", "Hi, ", "hello\n", "It failed 3 times. ", "On 2025-03-04 I wrote: ", "你好，"]
_CLOSINGS = ["", "", ".", ", thanks", " and it is urgent", "\nplease help", "? ", "。谢谢"]
_LINKS = [" is ", " is: ", ": ", ":", " = ", " was ", " - ", " should be ", " is\n"]


def spellings(kind: str, count: int, seed: int) -> Iterator[Spelling]:
    rng = Random(f"{kind} {seed}")
    for _ in range(count):
        before, value, after = GENERATORS[kind](rng)
        before = rng.choice([before, before, before.upper(), before.capitalize()])
        yield Spelling(rng.choice(_OPENINGS) + before, value, after + rng.choice(_CLOSINGS))


def _drawn(rng: Random, count: int, characters: str = string.digits) -> str:
    return "".join(rng.choices(characters, k=count))


def _in_any_digits(rng: Random, text: str) -> str:
    zero = ord(rng.choice(_ZEROS))
    return text.translate({ord("0") + digit: zero + digit for digit in range(10)})


def _joined(rng: Random, groups: list[str], separators: list[str] = _SEPARATORS) -> str:
    choices = rng.choices(separators, k=rng.choice([1, 1, 1, 2]))
    return groups[0] + "".join(rng.choice(choices) + group for group in groups[1:])


def _groups(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text), size)]


def _announced(rng: Random, english: str, others: str, value: str) -> Spelling:
    """English cues take any link; the others are whole sentences, with {} for the value."""
    if rng.random() < 0.6:
        cue = rng.choice(["my ", "the ", ""]) + rng.choice(english.split(", "))
        return Spelling(cue + rng.choice(_LINKS), value, "")
    before, after = rng.choice(others.split(", ")).split("{}")
    return Spelling(before, value, after)


def _card(rng: Random) -> Spelling:
    prefix, length = rng.choice([("4", 16), ("53", 16), ("37", 15), ("36", 14), ("62", 19)])
    number = prefix + _drawn(rng, length - len(prefix) - 1)
    number += luhn.calc_check_digit(number) if rng.random() < 0.9 else _drawn(rng, 1)
    groups = _groups(number, rng.choice([4, 4, 4, 4, 2, 8]))
    if length < 16:
        groups = [number[:4], number[4:10], number[10:]]
    value = _in_any_digits(rng, _joined(rng, groups, [*_SEPARATORS, ",", ", ", "，", " | "]))
    before = rng.choice(["", "card ", "charge $", "card no.", "#", "карта ", "卡号"])
    return Spelling(before, value, rng.choice(["", "", " 12/27", " exp 03/2029"]))


def _phone(rng: Random) -> Spelling:
    region = rng.choice(sorted(phonenumbers.SUPPORTED_REGIONS))
    example = phonenumbers.example_number(region)
    assert example and example.national_number
    example.national_number += rng.randrange(1000) - example.national_number % 1000
    formats = phonenumbers.PhoneNumberFormat
    written = phonenumbers.format_number(
        example, rng.choice([formats.NATIONAL, formats.INTERNATIONAL])
    )
    digits = sum(map(str.isdigit, written))
    value = _in_any_digits(rng, _joined(rng, written.replace("-", " ").split()))
    if digits < 6:
        return _phone(rng)
    if digits >= 10 and rng.random() < 0.5:
        return Spelling(rng.choice(["", "it's ", "use "]), value, "")
    others = "call me on {}, llámame al {}, ruf mich an unter {}, мой номер {}, 电话是{}"
    return _announced(rng, "phone, phone number, mobile, tel, cell no", others, value)


def _iban(rng: Random) -> Spelling:
    country, letters, digits = rng.choice(
        [("DE", 0, 18), ("GB", 4, 14), ("NL", 4, 10), ("NO", 0, 11), ("IT", 1, 22), ("PL", 0, 24)]
    )
    account = _drawn(rng, letters, string.ascii_uppercase) + _drawn(rng, digits)
    number = country + iban.calc_check_digits(f"{country}00{account}") + account
    value = _joined(rng, _groups(rng.choice([number, number.lower()]), 4))
    return Spelling(rng.choice(["", "IBAN ", "iban:", "pay to "]), value, "")


def _email(rng: Random) -> Spelling:
    name = rng.choice(
        ["jo", "jo.baker", "J_Baker84", "o'neil+shop", "иван", "José", "νίκος", "राम"]
    )
    domain = rng.choice(["example.com", "mail.example.co.uk", "my-shop.example.org", "пример.рф"])
    at = rng.choice(["@", "@", "＠", "﹫", " @ ", "@ ", " @", "(at)", " [at] ", "\u200b@", " at "])
    dot = " dot " if at == " at " else rng.choice([".", ".", ".", "．", "。", "[.]", " (dot) "])
    value = name + at + domain.replace(".", dot)
    return Spelling(rng.choice(["", "write to ", "email:", "mailto:", "邮箱是"]), value, "")


def _password(rng: Random) -> Spelling:
    word = rng.choice(["tulip", "Dragon", "sunshine", "Liverpool", "monkey", "Fußball", "котик"])
    value = rng.choice(
        [
            word,
            word + _drawn(rng, rng.randint(1, 4)) + rng.choice(["", "!", "#"]),
            f"{word}{rng.choice('@_-.$ ')}{_drawn(rng, 4)}",
            _drawn(rng, rng.randint(8, 20), string.ascii_letters + string.digits + "!@#$%&*_-"),
            f'"{word} river stone"',
        ]
    )
    english = "password, new password, pwd, passphrase, wifi password, password for the app"
    others = (
        "mi contraseña es {}, mein Passwort ist {}, mon mot de passe est {}, minha senha é {}, "
        "mijn wachtwoord is {}, moje hasło to {}, пароль: {}, 我的密码是{}, パスワードは{}です"
    )
    return _announced(rng, english, others, value)


def _code(rng: Random) -> Spelling:
    digits = _drawn(rng, rng.choice([3, 4, 4, 6, 6, 8]))
    groups = _groups(digits, rng.choice([8, 8, 1, 3 if len(digits) == 6 else 4]))
    english = "PIN, pin number, cvv, CVC, security code, OTP, one-time code, 2FA code, passcode"
    others = (
        "{} is my pin, pin {}, I typed the otp {} twice, mi PIN es {}, die Geheimzahl lautet {}, "
        "le code de sécurité est {}, пин-код {}, 验证码{}, मेरा पिन {} है, رمز التحقق هو {}"
    )
    return _announced(rng, english, others, _in_any_digits(rng, rng.choice(" -").join(groups)))


def _key(rng: Random) -> Spelling:
    value = _drawn(rng, rng.randint(24, 48), string.ascii_letters + string.digits)
    if rng.random() < 0.5:
        return Spelling("I use ", rng.choice(["sk-", "sk_test_", "ghp_", "xoxb-"]) + value, "")
    others = "API_KEY={}, Authorization: Bearer {}, ?access_token={}, mi clave API es {}"
    return _announced(rng, "API key, api-key, token, client secret", others, value)


def _national_id(rng: Random) -> Spelling:
    shape = rng.choice(["999-99-9999", "999 99 9999", "AA 99 99 99 A", "A9999999", "99999999A"])
    characters = {"9": string.digits, "A": string.ascii_uppercase}
    value = "".join(rng.choice(characters.get(one, one)) for one in shape)
    english = "SSN, social security number, passport number, national insurance number, ID number"
    others = "mi DNI es {}, meine Ausweisnummer ist {}, numéro de passeport : {}, 护照号码{}"
    return _announced(rng, english, others, value)


def _birthdate(rng: Random) -> Spelling:
    day, month, year = rng.randint(4, 20), rng.randint(1, 12), rng.randint(1940, 2010)
    name = rng.choice(["January", "Feb", "sept", "May", "März", "août", "diciembre", "июля"])
    value = rng.choice(
        [
            rng.choice("/.- ").join([f"{day:02}", str(month), str(rng.choice([year, year % 100]))]),
            f"{year}-{month:02}-{day:02}",
            f"{day:02}{month:02}{year}",
            f"{day} {name} {year}",
            f"{day}th of {name}, {year}",
            f"{name} {day}, {year}",
            f"{year}年{month}月{day}日",
        ]
    )
    others = "I was born on {}, nací el {}, geboren am {}, né le {}, дата рождения {}, 生日是{}"
    english = "date of birth, DOB, d.o.b., birthday, birthdate"
    return _announced(rng, english, others, _in_any_digits(rng, value))


GENERATORS: dict[str, Callable[[Random], Spelling]] = {
    "cards": _card,
    "phones": _phone,
    "IBANs": _iban,
    "e-mail addresses": _email,
    "passwords": _password,
    "PINs and codes": _code,
    "API keys": _key,
    "national ids": _national_id,
    "dates of birth": _birthdate,
}
