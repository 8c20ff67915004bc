"""Only the customers' words are messages. The samples are model-written imitations."""

import pickle
import shutil
from pathlib import Path

import pytest

from intentry.data.readers import read_logs
from intentry.data.records import LogRecord
from intentry.data.senders import UnclearCustomerError
from intentry.errors import InputError

SAMPLES = Path(__file__).parent / "samples"
HELP_DESK = SAMPLES / "helpdesk"
SAID = ["my chain snapped", "lock & lights?"]
ONLY_NAMES = {"telegram.json", "slack.json", "messenger.json", "whatsapp_android.txt"}
WITH_GUESSES = [
    "rasa_broker.jsonl",
    "rasa_store.csv",
    "watson_v2.json",
    "lex.jsonl",
    "lex_cloudwatch.json",
    "dialogflow.json",
    "dialogflow_bigquery.jsonl",
]


def texts(path, **options):
    return [record.text for record in read_logs(path, **options)]


@pytest.mark.parametrize(
    "sample", sorted((SAMPLES / "conversations").iterdir()), ids=lambda path: path.name
)
def test_conversation_as_it_is_and_uploaded_without_a_name(sample, tmp_path):
    for path in sample, shutil.copy(sample, tmp_path / "upload"):
        if sample.name in ONLY_NAMES:
            with pytest.raises(UnclearCustomerError) as refusal:
                texts(path)
            assert refusal.value.senders == {"Pat": 2, "Spoke Cycles": 1}
            assert (
                texts(path, customer=["pat"]) == texts(path, customer=["not:Spoke Cycles"]) == SAID
            )
        else:
            assert texts(path) == SAID


@pytest.mark.parametrize("sample", WITH_GUESSES)
def test_what_the_bot_knew_is_kept(sample):
    known = ("2026-03-02T09:00:00+00:00", "c1", "book_repair", 0.4)
    assert list(read_logs(SAMPLES / "conversations" / sample)) == [
        LogRecord(text, *known) for text in SAID
    ]


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("tweets.csv", ["@SpokeHelp my lock & lights never came", "@SpokeHelp done"]),
        ("intercom.csv", ["my chain snapped", "do you sell tandems"]),
        ("azure_conversation.json", ["my chain snapped", "what will that cost"]),
    ],
)
def test_help_desk(sample, expected):
    assert texts(HELP_DESK / sample) == expected


def test_watson_log():
    assert list(read_logs(HELP_DESK / "watson_logs.json")) == [
        LogRecord("my brakes squeak", "2026-03-01T10:00:00Z", "c1", "book_repair", 0.4),
        LogRecord("what time do you shut", "2026-03-01T10:01:00Z", "c1", "opening_hours", 0.4),
    ]


def test_a_log_of_staff_alone_says_so():
    reading = read_logs(HELP_DESK / "intercom_staff_only.csv")
    assert list(reading) == []
    assert reading.summary().endswith("No row is a customer's: the senders are 'admin'.")


def test_whatsapp():
    path = HELP_DESK / "whatsapp.txt"
    with pytest.raises(
        UnclearCustomerError, match=r"WhatsApp.*'Pat' \(2\), 'Spoke Cycles' \(1\)"
    ) as refusal:
        texts(path)
    assert pickle.loads(pickle.dumps(refusal.value)).senders == refusal.value.senders
    assert texts(path, customer=["Pat"]) == [
        "my chain snapped\nand the wheel is bent",
        "what will that cost",
    ]
    assert len(texts(path, customer=["everyone"])) == 3
    for mistyped in "Pot", "not:Spoke":
        with pytest.raises(UnclearCustomerError, match=f"no sender '{mistyped}'.*'Pat'"):
            texts(path, customer=[mistyped])


@pytest.mark.parametrize(
    "content",
    [
        "is_bot,text\n0,mine\n1,theirs\n",
        "from_me,text\nFALSE,mine\nTRUE,theirs\n",
        "direction,body\ninbound,mine\noutbound-api,theirs\n",
        "participant_id,text\nCustomer_1,mine\nAgent_1,theirs\n",
        "author,text\nPat,mine\nSpokeBot,theirs\n",
        "author_name,author_type,text\nPat,end-user,mine\nAva,agent,theirs\n",
        "recipient,tipo,text\nbot,usuario,mine\nuser,bot,theirs\n",
        "role,is_private,text\nuser,no,mine\nuser,yes,theirs\n",
        "user,bot\nmine,theirs\n",
        "request,response\nmine,theirs\n",
        '{"type": "user", "text": "mine"}\n{"type": "bot", "text": "theirs"}\n',
        '{"request": {"text": "mine"}, "response": {"text": "theirs"}}\n',
        '{"author": {"role": "user"}, "text": "mine"}\n{"author": {"role": "ai"}, "text": "x"}\n',
        "User: mine\nBot: theirs\n",
        "is_staff_reply,text\nno,mine\nyes,theirs\n",
        "sent_by_customer,text\n1,mine\n0,theirs\n",
        "kind,text\nquestion,mine\nanswer,theirs\n",
        "type,text\nuser_message,mine\nbot_message,theirs\n",
        "sender_type,message_type,content\nContact,incoming,mine\nUser,outgoing,theirs\n",
        "Absender;Nachricht\nKunde;mine\nBerater;theirs\n",
        '{"conversations": [{"from": "human", "value": "mine"}, {"from": "gpt", "value": "x"}]}',
        '{"dialog": [["customer", "mine"], ["agent", "theirs"]]}',
        '{"text": ["mine", "theirs"], "role": ["user", "bot"]}',
    ],
)
def test_ways_to_name_the_sides(file, content):
    assert texts(file("upload", content)) == ["mine"]


@pytest.mark.parametrize(
    "content",
    [
        "user_id,text\nguest,one\n17,two\n",
        "conversation_id,sender,text\n1,Pat,one\n2,Mia,two\n",
        "sender,text,predicted_intent\nPat,one,a\nMia,two,b\n",
        "chat_id,agent_name,text\n1,,one\n2,Ava,two\n",
        "event,text\nmessage,one\nreply,two\n",
        "text,intent\none,human\ntwo,agent\n",
    ],
)
def test_logs_of_customers_alone(file, content):
    assert texts(file("log.csv", content)) == ["one", "two"]


@pytest.mark.parametrize(
    ("content", "senders"),
    [
        ("speaker,text\nA,hi\nB,hello\nA,bye\n", {"A": 2, "B": 1}),
        ("ticket_id,author_id,body\n1,70,hi\n1,80,hello\n", {"70": 1, "80": 1}),
        ("chat_id,from,text\n1,Pat,hi\n1,bot,wait\n1,Ava,hello\n", {"Pat": 1, "bot": 1, "Ava": 1}),
        ("sender_type,content\nContact,hi\nUser,hello\n", {"Contact": 1, "User": 1}),
        ("speaker,text\n" + "A,hi\n" * 1000 + "B,hello\n" * 1500, {"B": 1500, "A": 1000}),
        ("type,body\nReceived,hi\nSent,hello\n", {"Received": 1, "Sent": 1}),
        ("message_type,content\n0,hi\n1,hello\n", {"0": 1, "1": 1}),
        ("chat_id,agent_name,text\n1,,hi\n1,Ava,hello\n", {"(blank)": 1, "Ava": 1}),
    ],
    ids=[
        "letters",
        "ids",
        "names beside a bot",
        "rival words",
        "sorted",
        "sent",
        "numbered",
        "blank",
    ],
)
def test_unclear_parties_are_refused_and_then_chosen(file, content, senders):
    path = file("log.csv", content)
    with pytest.raises(UnclearCustomerError, match="--customer") as refusal:
        texts(path)
    assert refusal.value.senders == senders
    for sender, rows in senders.items():
        assert len(texts(path, customer=[sender])) == rows


@pytest.mark.parametrize(
    ("stored", "seen"),
    [
        ("<p>it&#39;s <b>bent</b></p><p>help&nbsp;me</p>", "it's bent\nhelp me"),
        ("one<br/>two", "one\ntwo"),
        ("<div><style>p {}</style>yes<blockquote>Shall we?</blockquote></div>", "yes"),
        ("<p>1 &lt;b&gt; 2 &amp;amp;</p>", "1 <b> 2 &amp;"),
        *(
            (typed, typed)
            for typed in [
                "a < b > c",
                "I am <name>",
                "<script>x</script>",
                "R&D; ?a=1&copy=2 &notes;",
            ]
        ),
    ],
)
def test_html_is_reduced_to_what_its_writer_saw(file, stored, seen):
    assert texts(file("log.json", [{"body": stored}])) == [seen]


@pytest.mark.parametrize(
    "layout",
    [
        "[09:00] <{}> {}\n",
        "[{}] [9:00 AM] {}\n",
        "Mon, 02/03/2026\n09:00\t{}\t{}\n",
        "09:00:01 From {} to Everyone:\n\t{}\n",
        "{}, [02.03.2026 09:00]\n{}\n\n",
        "{}  9:00 AM\n{}\n",
        "[3/2/2026 9:00 AM] {}\n{}\n\n",
        "Mar 2, 2026, 9:00 AM - {}: {}\n",
    ],
)
def test_a_chat_in_any_layout_loses_its_names_and_times(file, layout):
    turns = [("Pat", SAID[0]), ("Ava", "sorry to hear that"), ("Pat", SAID[1])]
    path = file("upload", "".join(layout.format(*turn) for turn in turns))
    with pytest.raises(UnclearCustomerError) as refusal:
        texts(path)
    assert refusal.value.senders == {"Pat": 2, "Ava": 1}
    assert texts(path, customer=["Pat"]) == SAID


def test_a_nested_key_of_the_sender_is_not_overlooked(file):
    turns = [{"sender": {"t": "v"}, "msg": "hi"}, {"sender": {"t": "a"}, "msg": "hello"}]
    path = file("log.json", {"id": "c1", "messages": turns})
    with pytest.raises(UnclearCustomerError):
        texts(path)
    assert texts(path, customer=["v"]) == ["hi"]


@pytest.mark.parametrize("start", ["WEBVTT", "Delivered-To: help@example.com"])
def test_subtitles_and_mail_are_not_read_as_lines(file, start):
    with pytest.raises(InputError, match=r"subtitles|e-mail"):
        texts(file("upload", f"{start}\n\nmy chain snapped\n"))


def test_messages_with_colons_and_times_are_no_transcript(file):
    lines = ["error: no signal", "10:30 suits me", "question: why", "hello", "agent: none came"]
    assert texts(file("log.txt", "\n".join(lines))) == lines


def test_slack_export_with_its_lists_of_users(file):
    file("slack/help/2026-03-02.json", (SAMPLES / "conversations/slack.json").read_text())
    export = file("slack/users.json", [{"id": "U1", "name": "pat"}]).parent
    assert texts(export, customer=["Pat"]) == SAID


def test_a_row_of_totals_is_no_message(file):
    assert texts(file("log.csv", "id,sender,text\n1,mia,hi\n2,bot,hello\ntotal,,\n")) == ["hi"]
