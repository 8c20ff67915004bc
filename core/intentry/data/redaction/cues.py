"""The words that announce a private value, by the form that the value then has."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from intentry.data.redaction.normalise import UNSPACED, fold

type Form = Literal[
    "password", "key", "weak_key", "code", "weak_code", "id", "date", "phone", "account", "bank"
]

# Case and accents don't matter. A space also stands for "-", "_", "." or nothing, and * for an
# ending of up to five letters.
_CUES: dict[Form, str] = {
    "password": """pass word, pass words, mypassword, newpassword, oldpassword, userpassword,
        my pass, pass code, pasword, passwrd, passwor, passowrd, passward, passwd, pwd, pw,
        passwrod, passworld, paswd, paasword,
        psw, pswd, p/w, pass phrase, secret word, secret phrase, secret answer,
        security answer, security word, security question, memorable word,
        memorable information, maiden name, seed phrase, recovery phrase, credentials,
        login details, contraseña, contrasenya, clave, senha, palavra passe, mot de passe, mdp,
        passwort, kennwort, wachtwoord, parola d'ordine, parola, parolam, lösenord*, passord*,
        adgangskode*, kodeord*, salasana*, hasło, hasła, heslo, jelszó, jelszavam, şifre*,
        kata sandi*, sandi, mật khẩu, lozinka, пароль, пароля, паролем, κωδικός, كلمة المرور,
        كلمة السر, كلمة مرور*, الرقم السري, رمز عبور*, סיסמה, הסיסמה, סיסמא, पासवर्ड, পাসওয়ার্ড,
        密码, 密碼, 口令, パスワード, 비밀번호, 비번, 암호, รหัสผ่าน""",
    "key": """api key, api token, api secret, secret access key, access key, access token,
        auth token, refresh token, api keys, secret key, private key, client secret, licence key,
        license key, product key, wifi key, recovery key, bearer, authorization: basic,
        clave api, clé api, clé d'api, api schlüssel, api ключ, токен, 密钥, 令牌""",
    "weak_key": "token, secret, key, pass, login, chave, chiave, schlüssel, ключ, キー",
    "code": """p i n, m pin, t pin, pin code, puk, o t p, totp, c v v, cvv2, cvc, cvc2, cv2,
        ccv, three digits, card verification, code on the back, csc, cvn, cid, 2fa, mfa, tan,
        pins, secret number, security digits, sec code, backup codes, recovery codes,
        security codes, verification codes,
        security code, security number, verification code, verification number, one time code,
        auth code, authentication code, authenticator code, authorization code,
        authorisation code, access code, sms code, login code, digit code, activation code,
        recovery code, backup code, reset code, secret code, unlock code, digits on the back,
        numbers on the back, number on the back, nip, code secret, código de seguridad,
        código de verificación, código de segurança, código de verificação, code de sécurité,
        code de vérification, code confidentiel, cryptogramme, geheimzahl, sicherheitscode,
        bestätigungscode, verifizierungscode, einmalcode, prüfnummer, prüfziffer,
        codice di sicurezza, codice di verifica, beveiligingscode, verificatiecode, pinkod*,
        doğrulama kodu*, güvenlik kodu*, пин, пин код, код подтверждения, код из смс,
        رمز التحقق, पिन, ओटीपी, 验证码, 驗證碼, 安全码, 暗証番号, 認証コード, 確認コード,
        セキュリティコード, 인증번호, 인증 번호""",
    "weak_code": """code, codes, confirmation code, verification, texted me,
        código, codice, kod, kode, kodu, код, رمز,
        الرمز, कोड""",
    "id": """s s n, ss#, id, pan, sin, social, my licence, my license, social security,
        ssn no, ssn num, ssn number,
        social insurance, sin number, national id, national identity, national insurance,
        ni number, nino, nhs number, tax id, tax number, tax file number, taxpayer id, tfn,
        itin, ein number, id number, id no, id card, identity card, identity number,
        identification, tin, dl number, dl no, drivers lic, driver's lic, health card,
        health number, residence permit, resident permit, residency permit, work permit,
        green card, visa number, identity document, id document, citizen number,
        citizen id, personal number, national number, personal id, passport,
        driver's license, drivers license,
        driver license, driver's licence, drivers licence, driving licence, driving license,
        license number, licence number, medicare number, aadhaar, aadhar, adhar, pan card,
        pan number, voter id, government id, state id, photo id, nhs, nric, hkid, emirates id,
        pps number, ppsn, dni, nie, nif, curp, rfc, rut, cédula, pasaporte, seguridad social,
        seguro social, cpf, rg, passaporte, passeport, sécurité sociale, sécu,
        carte d'identité, personalausweis*, ausweis, ausweisnummer, personalausweisnummer,
        reisepass, passnummer, reisepassnummer, steuer id, steuernummer,
        sozialversicherungsnummer, codice fiscale, passaporto, carta d'identità, bsn,
        burgerservicenummer, paspoort, personnummer, cpr, fødselsnummer, henkilötunnus, pesel,
        rodné číslo, cnp, kimlik, tckn, nik, ktp, cccd, паспорт*, снилс, инн, رقم الهوية,
        الرقم القومي, جواز السفر, תעודת זהות, आधार, 身份证, 身份證, 身分證, 护照, 護照,
        マイナンバー, パスポート, 주민등록번호, 주민번호, 여권""",
    "date": """date of birth, birth date, birth day, b day, d o b, d/o/b, born, year of birth,
        birth year, fecha de nacimiento, nací, nacido, nacida, cumpleaños, data de nascimento,
        nasci, nascido, nascida, date de naissance, né le, née le, geburtsdatum, geburtstag,
        geboren, geb, data di nascita, nato il, nata il, geboortedatum, födelsedatum, född,
        fødselsdato, data urodzenia, urodziłem, urodziłam, datum narození, doğum tarihi*,
        tanggal lahir, lahir, ngày sinh, дата рождения, день рождения, родился, родилась,
        дата народження, تاريخ الميلاد, تاريخ ميلادي, תאריך לידה, जन्म तिथि, जन्मदिन, 出生日期,
        出生于, 生日, 生年月日, 誕生日, 생년월일, 생일, วันเกิด""",
    "phone": """phone, telephone, cell phone, mobile, mob, tel, ph, cell, landline, fax,
        whatsapp, call, ring me, text me, reach me, reached, contact me, my contact, get me,
        give me a ring, give me a bell, give me a buzz, sms, contact:,
        contact number, contact no, dial, my number, my new number, teléfono, móvil, celular,
        llámame, llámeme, llamar*, mi número, telefone, telemóvel, ligue, liga, meu número,
        portable, appelez, appelle, rappelez, joindre, mon numéro, telefon*, telefonnummer,
        handy, handynummer, rufnummer, rufen, ruf, erreichbar, erreichen, meine nummer,
        cellulare, chiamami, chiamatemi, mio numero, telefoon, telefoonnummer, bel me,
        mijn nummer, mobil, tlf, zadzwoń, numaram, nomor hp, телефон*, тел, позвоните, звоните,
        мой номер, هاتف*, الهاتف, جوال*, رقمي, טלפון, फोन, मोबाइल, 电话, 電話, 手机, 手機,
        携帯, 전화, 휴대폰, เบอร์""",
    "account": """account, acc, acct, a/c, routing, iban, cuenta, conta, compte, konto, conto,
        kontonummer, rekening, rekeningnummer, hesap, счёт, счёта, حسابي, الحساب, खाता, 账号,
        帳號, 账户, 口座, 계좌""",
    "bank": "sort code, bsb, blz, bankleitzahl, transit number",
}

_WORD = re.compile(rf"2fa|[^\W\d_{UNSPACED}]+|[{UNSPACED}]")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_KEY_LENGTH = 4  # letters of a word by which its cues are looked up


class Cue(NamedTuple):
    start: int
    end: int
    form: Form


def find_cues(lower: str) -> Iterator[Cue]:
    """The longest cue at each word. Cues don't overlap."""
    if _CUES_BY_KEY.keys().isdisjoint(word[:_KEY_LENGTH] for word in _WORD.findall(lower)):
        return
    position = 0
    for word in _WORD.finditer(lower):
        key = word[0][:_KEY_LENGTH]
        if word.start() < position or key not in _CUES_BY_KEY:
            continue
        if match := _pattern(key).match(lower, word.start()):
            position = match.end()
            yield Cue(*match.span(), _CUES_BY_KEY[key][(match.lastindex or 0) - 1][1])


@cache  # compiled on first use, since all of them together would slow every start
def _pattern(key: str) -> re.Pattern[str]:
    patterns = []
    for cue, _ in _CUES_BY_KEY[key]:
        pattern = re.escape(cue).replace(r"\ ", "[ ._-]?").replace(r"\*", r"[^\W\d_]{0,5}")
        boundary = "" if _IS_UNSPACED.match(cue) else r"(?![a-z\u0370-\u0963])"
        patterns.append(f"({pattern}){boundary}")
    return re.compile("|".join(patterns))


def _index() -> dict[str, list[tuple[str, Form]]]:
    by_key: dict[str, list[tuple[str, Form]]] = defaultdict(list)
    for form, cues in _CUES.items():
        for cue in map(str.strip, fold(cues).split(",")):
            for spaces in range(cue.count(" ") + 1):
                first_word = _WORD.findall(cue.replace(" ", "", spaces))[0]
                if (cue, form) not in (entries := by_key[first_word[:_KEY_LENGTH]]):
                    entries.append((cue, form))
    return {key: sorted(cues, key=lambda one: -len(one[0])) for key, cues in by_key.items()}


_CUES_BY_KEY = _index()
