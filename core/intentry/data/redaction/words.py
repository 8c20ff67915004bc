"""The small words that tell "my password is tulip" from "my password is wrong"."""

from intentry.data.redaction.normalise import fold


def _words(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


# Say that a value comes next.
LINKS = _words("""
    : = - -> => is was are be it's its 's iz reads says es era sería ist lautet war est c'est
    était é è er är var jest je este adalah là это есть був είναι هي هو הוא היא है hai 是 为 為
    は が 는 은 คือ""")
# May come before a value that is given some way after its cue: "I tried 1234".
GIVING = _words("""
    tried try entered entering enter typed typing used using put got received sent chose""")
# May come before a value whose cue follows later: "use 1234 for the PIN".
GIVING_AHEAD = GIVING | _words("use make says said type")
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
CHANGE_LINKS = _words("to from or into auf zu oder a à para por ou en naar на или 成")
CHANGING = _words("""
    change changed changing set reset update updated make cambiar cambié ändern changer mudar""")
# "the password for my account is", and "my password fails, it is".
QUALIFYING = _words("for of on to i that which de del du do da für von zum per di voor от для")
REFERRING = _words("it it's its one mine this that es sie er il elle c'est он это")
# May follow a link: "is now _".
ADVERBS = _words("""
    now just simply actually currently still definitely probably maybe ahora jetzt maintenant
    agora теперь""")
# May stand between a cue and its value.
FILLERS = _words("""
    number numbers num no nr n nº id code value digits word phrase my the a new old current
    currently now still just simply actually really should would will must used as follows like
    here it this that i think believe please pls me us back you temporary temp same also
    exactly set mi el la de del nueva nuevo número actual mein meine der die das neue neues
    nummer mich sie an bin ich wurde mon le du numéro moi nouveau meu minha o do da nova mio il
    di mijn het moje mój się numer numarası numaram saya tôi của мой моя у меня мне номер новый
    μου שלי الخاصة الخاص بي رقم मेरा नंबर संख्या mera 号 码 號 碼 番 번 호 的 改 设 置 了""")
PREPOSITIONS = _words("""
    on at in under via al en au sur unter am im op em no na para pro allo sul pod по на في""")
CLAUSE_BREAKS = _words("""
    , . ; ? ! and but because so when while since if y pero und aber et mais ma maar и но""")
# What a nearby number or code belongs to, if not to the cue: "error code", "the fee is".
OTHER_SUBJECTS = _words("""
    error err errors status fault failure http response exit order ticket case ref reference
    booking confirmation reservation invoice tracking transaction receipt claim policy item
    product model serial version flight room seat gate promo promotion promotional discount
    coupon voucher offer referral zip post postal area country dialing dialling swift bic
    branch bar qr source dress tax colour color balance amount fee fees charge cost price total
    limit bill payment length size year date time expiry expiration ending ends name username
    user email address boarding bus rail train season day ski gym lounge guest travel parking
    foreign primary car problem issue message page screen link requirement requirements hint
    erreur erro errore fehler fehlercode ошибки ошибка pedido commande bestellung заказ заказа
    descuento desconto promocional sconto réduction saldo solde pocztowy postale""")
UNITS = _words("""
    limit digit digits character characters char chars letters numbers symbols times tries
    attempts seconds secs minutes mins min hours hrs days weeks months years points miles
    percent % k dollars euros pounds bucks rupees rs usd eur gbp short overdrawn mg gb mb veces
    dígitos caracteres mal zeichen fois chiffres vezes volte раз цифр""")

FUNCTION_WORDS = (
    LINKS
    | CHANGE_LINKS
    | PREPOSITIONS
    | CLAUSE_BREAKS
    | _words("""
    a an the my your our his her their its this that these those it i i'm im i've me we us you
    he she they them him one ones some any all each every both either neither no none other
    another what what's which who where why how there here now then today yesterday tomorrow
    tonight again still yet already always often sometimes just only also too very so quite
    rather pretty way much more most less even ever almost about around of for with without by
    as like than up down out off over after before until till though although however anyway
    continue proceed access login log sign use pay verify work match fix do does did can could
    will would shall should may might must have has had am were been being get gets got keep
    keeps please pls plz thanks thank thx ok okay yes hi hello help need want btw lol kinda
    somehow maybe perhaps probably apparently definitely absolutely exactly actually currently
    really supposed meant mine que el la los las un una mi su tu muy ya lo se de del con sin
    para por como cuál gracias siempre demasiado der die das ein eine mein meine zu sehr schon
    noch immer wieder leider jetzt seit doch wohl bitte danke ich mit für wie nur auch le les
    une mon ma trop très toujours encore déjà bien merci je il elle ne du des pour avec uma meu
    minha muito já sempre obrigado obrigada troppo molto già ancora stata stato grazie per mijn
    het een te nog al weer erg bedankt inte ikke za już bardzo sudah terlalu не уже очень всё
    все мой я спасибо пожалуйста""")
)

# What people say of a password, less the regular participles that the endings below cover.
STATES = _words("""
    not never isn't isnt wasn't doesn't don't dont can't cant cannot won't wont didn't nothing
    wrong worng wrng incorrect incorect invalid valid correct right fine good bad great weak
    strong short long simple easy hard difficult complex tricky secure insecure safe unsafe
    private public confidential personal unique same different similar identical old new empty
    blank null lost gone stolen broken forgotten forgot forget unknown known hidden shown
    visible invisible frozen stuck dead due overdue reset set sent change recover recovery
    update unlock resend missing working failing expiring pending showing loading changing
    annoying confusing active inactive available unavailable necessary unnecessary mandatory
    optional compulsory case sensitive temporary permanent current default automatic ready done
    used enough important useless rubbish garbage crap shit terrible awful horrible stupid
    ridiculous impossible possible unacceptable acceptable unusable unreadable unclear obsolete
    faulty false true vulnerable stronger weaker longer shorter weird odd strange funny history
    nowhere somewhere everywhere super kaput toast wonky buggy dodgy useful helpful awkward
    tough tedious alright okay perfect accurate inaccurate exact complete incomplete unreliable
    legit genuine original fresh recent ancient stale void vague obvious plain basic standard
    normal usual lengthy big small large tiny slow late absent present open close free mismatch
    mismatching failure fail fails faild expire block lock inaccessible defective corrupt fake
    mad crazy bs urgent question query request problematic outdated written taken given best
    better worse common random numeric alphanumeric lowercase uppercase something anything
    everything error issue problem trouble messed screwed no incorrecta incorrecto correcta
    correcto inválida inválido válida errónea débil segura corta larga nueva mala olvidé
    necesaria obligatoria nicht kein keine falsch richtig korrekt ungültig abgelaufen gesperrt
    vergessen weg verloren sicher unsicher schwach kurz lang alt neu kaputt erforderlich
    unbekannt pas plus faux fausse incorrecte invalide bon mauvais erroné expiré bloqué oublié
    perdu refusé faible court valide obligatoire requis périmé não incorreta correta fraca
    curta esqueci non errata corretta scaduta debole niet geen fout onjuist verkeerd verlopen
    vergeten kwijt ongeldig goed fel ogiltigt forkert feil nie błędne złe nieprawidłowe
    niepoprawne zablokowane špatné salah tidak lupa sai không yanlış hatalı galat nahi неверный
    неправильный верный правильный забыл забыла заблокирован истёк устарел недействителен λάθος
    خاطئة غير गलत""")
PRAISE = _words("correct right good great strong long simple easy safe secret best new old")
ENGLISH_STATE_ENDINGS = r"\w{2,}[^e]ed|\w{3,}(?:[ai]ble|eerd)"  # Dutch too says "is"
OTHER_STATE_ENDINGS = r"""\w{3,} (?: [ai]d[ao] | iert ) | ge\w{3,} (?:t|en)
    | (?: bloc | sbagli | dimentic | cambi | rifiut ) \w+"""

MONTH = fold(
    """(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|ene|abr|ago|dic|fév|avr|mai|juin|juil
    |aoû|okt|dez|gen|mag|giu|lug|set|ott|out|maa|mei|maj|sty|lut|kwi|cze|lip|sie|wrz|paź|lis|gru
    |oca|şub|nis|haz|tem|ağu|eyl|eki|kas|ara|agu|des|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт
    |ноя|дек)[a-zа-я]{0,9}+"""
)
