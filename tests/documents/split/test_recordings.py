import hashlib
import io
import json
import math
import re
import sys
from array import array
from itertools import pairwise
from pathlib import Path

import av
import pytest

from interfaze_core import InvalidInputError, SourceError, inputs
from interfaze_core._media import sound
from interfaze_core._media.source import UndecodableError
from interfaze_core.documents import Loader, LoadWarning
from interfaze_core.documents._run.cache import Cache
from interfaze_core.documents._split import pauses, recordings
from interfaze_core.testing import FakeError
from tests.documents.service import bytes_in, file_in, ran, speech
from tests.support.samples import MP4, data_in
from tests.support.sounds import heard, listen, recording, said

LIMIT = 30_000  # About seven seconds.


def result_of(source, **options):
    [result] = Loader(max_retries=0, continue_on_error=True, **options).results(source)
    return result


def assert_whole(result, words):
    assert result.error is None
    assert [segment.text for segment in result.segments] == [name for name, _ in words]
    starts = [segment.start for segment in result.segments]
    # A bare AAC stream does not say that its encoder put 64 ms in front, and the MP3 of
    # av 19 leaves 33 ms of its own unsaid. The listener hears in steps of 10 ms.
    assert starts == pytest.approx([start for _, start in words], abs=0.11)


@pytest.mark.parametrize(
    ("form", "codec", "details"),
    [
        ("wav", "pcm_s16le", {"rate": 44100}),
        ("flac", "flac", {}),
        ("mp3", "libmp3lame", {"rate": 44100}),
        ("adts", "aac", {}),
        ("ipod", "aac", {"rate": 44100}),
        ("ogg", "libopus", {"rate": 48000}),
        ("webm", "libopus", {"rate": 48000}),
        ("aiff", "pcm_s16be", {}),
        ("asf", "wmav2", {"rate": 44100}),
        ("mp4", "aac", {"video": True}),
        ("matroska", "flac", {"video": True, "first": 3}),
    ],
)
def test_a_long_recording_is_cut_at_pauses_and_keeps_its_times(fake, form, codec, details):
    fake.script(listen)
    result = result_of(recording(45, form, codec, **details), max_file_bytes=LIMIT)
    assert_whole(result, said(45, details.get("first", 0)))
    assert len(fake.requests) > 4
    assert all(len(bytes_in(request)) <= LIMIT for request in fake.requests)
    assert {file_in(request)["format"] for request in fake.requests} == {"audio/mpeg"}


def test_tags_that_are_not_utf8_are_no_obstacle(fake):
    fake.script(listen)
    tagged = recording(20).replace(b"Lavf", "Café".encode("latin-1"), 1)
    assert b"Caf\xe9" in tagged[:100]
    assert_whole(result_of(tagged, max_file_bytes=LIMIT), said(20))


def test_a_hole_in_the_sound_moves_no_word(fake):
    fake.script(listen)
    result = result_of(recording(30, "matroska", "pcm_s16le", gap=5), max_file_bytes=LIMIT)
    assert_whole(result, said(30)[:10] + said(30, 5)[10:])


def test_a_pause_is_found_under_noise_and_beside_a_quiet_speaker():
    def level(second):
        return 0 if 7.0 <= second < 7.3 else 900 if second > 8 else 9000

    samples = array(
        "h",
        (
            int(3000 + level(n / 16000) * math.sin(n / 5) + n * 7919 % 400)
            for n in range(12 * 16000)
        ),
    )
    _, cut, _ = pauses.boundaries([(0, samples.tobytes())], 10 * 16000)
    assert 7.05 < cut / 16000 < 7.25


async def test_two_parts_share_no_speaker_and_no_id(fake, load, write):
    fake.script(listen)
    loaded = await load(write("call.wav", recording(25)), max_file_bytes=LIMIT)
    labels = [metadata["speakers"] for _, metadata in loaded]
    assert labels == [f"SPEAKER_00 (part {n + 1})" for n in range(len(fake.requests))]
    assert len(set(load.ids)) == len(loaded) > 1


def test_a_small_file_is_sent_as_it_is_unless_it_plays_too_long(fake, monkeypatch):
    fake.script(listen)
    data = recording(20, "flac", "flac")
    assert_whole(result_of(data, max_file_bytes=sys.maxsize), said(20))
    assert [bytes_in(request) for request in fake.requests] == [data]
    monkeypatch.setattr(recordings, "PART_SECONDS", 6)
    assert_whole(result_of(data), said(20))
    assert len(fake.requests) == 4


@pytest.mark.parametrize(
    ("form", "codec", "options"),
    [("wav", "pcm_s16le", {"max_file_bytes": 99_000}), ("ipod", "aac", {}), ("adts", "aac", {})],
)
def test_what_fits_once_compressed_is_one_request(fake, form, codec, options):
    fake.script(listen)
    result = result_of(recording(20, form, codec), **options)
    assert_whole(result, said(20))
    assert [file_in(request)["format"] for request in fake.requests] == ["audio/mpeg"]
    assert {segment.speaker for segment in result.segments} == {"SPEAKER_00"}


def test_only_the_part_that_failed_is_encoded_and_paid_for_again(fake, monkeypatch):
    def fail_once(request):
        names = [name for name, *_ in heard(bytes_in(request))]
        return FakeError(400, "Unreadable") if "w29" in names else listen(request)

    data, options = recording(30), {"max_file_bytes": LIMIT, "cache_dir": "cache"}
    fake.script(fail_once)
    assert "Unreadable" in str(result_of(data, **options).error)
    paid, encoded, mp3 = len(fake.requests), [], sound.Sound.mp3
    monkeypatch.setattr(sound.Sound, "mp3", lambda *a, **k: encoded.append(1) or mp3(*a, **k))
    fake.script(listen)
    for _ in range(2):
        assert_whole(result_of(data, **options), said(30))
        assert (len(fake.requests), len(encoded)) == (paid + 1, 1)


def test_a_plan_counts_the_seconds_and_encodes_nothing(fake, monkeypatch):
    monkeypatch.delattr(sound.Sound, "mp3")
    plan = Loader(max_file_bytes=LIMIT).plan([recording(20), recording(1, "flac", "flac")])
    assert (plan.seconds, plan.requests, plan.unknown) == (pytest.approx(15.7, abs=0.01), 4, {})


def test_a_released_entry_still_hits_for_a_file_that_is_now_converted(fake):
    data = recording(5, "mp4", "aac", video=True)
    values = {"model": "interfaze-1", "server": "127.0.0.1/v1", "task": "speech_to_text"}
    key = hashlib.sha256(json.dumps([hashlib.sha256(data).hexdigest(), values]).encode())
    Cache(Path("cache")).put(key.hexdigest(), [speech(("Stored", 0, 1))])
    assert [passage.text for passage in result_of(data, cache_dir="cache").passages] == ["Stored"]
    assert fake.requests == []


@pytest.mark.parametrize(
    ("sentence", "space"), [("The rent is due.", " "), ("家賃を払います。", "")]
)
async def test_a_long_turn_is_divided_with_estimated_times(fake, load, sentence, space):
    text = space.join([sentence] * 100)
    fake.script(lambda _: ran("stt", speech((text, 10, 610, "A"), ("Bye.", 611, 612, "B"))))
    *turn, last = await load(MP4)
    assert space.join(passage.removeprefix("A: ") for passage, _ in turn) == text
    times = [(metadata["start_seconds"], metadata["end_seconds"]) for _, metadata in turn]
    assert (times[0][0], times[-1][1], last[0]) == (10, 610, "B: Bye.")
    assert all(before[1] == after[0] for before, after in pairwise(times))
    assert [end - start for start, end in times] == pytest.approx([60] * 10, abs=1)
    ids = load.ids
    await load(MP4, passage_seconds=590)
    assert load.ids == [ids[0], ids[-1]]


def test_a_transcript_with_no_times_is_spread_over_the_recording(fake):
    fake.script(ran("stt", {"text": "word " * 90}))
    passages = result_of(recording(20), passage_seconds=5).passages
    assert [p.metadata["end_seconds"] for p in passages] == pytest.approx([4.8, 9.7, 14.5], abs=0.2)


def test_a_video_with_no_sound_costs_nothing(fake):
    with pytest.warns(LoadWarning, match=r"no sound|No text"):
        result = result_of(recording(1, "mp4", None, video=True))
    assert (fake.requests, result.error) == ([], None)
    assert "no sound" in str(result.warnings)


def test_a_damaged_file_is_sent_if_it_fits(fake):
    fake.script(lambda _: ran("stt", speech(("Hi", 0, 1))))
    data = MP4 + bytes(range(256)) * 200
    assert result_of(data).error is None
    assert "damaged" in str(result_of(data, max_file_bytes=LIMIT).error)
    assert [bytes_in(request) for request in fake.requests] == [data]


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile other.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nother.wav\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file(write, script):
    write("other.wav", recording(3))
    with pytest.raises(UndecodableError), sound.open_sound(io.BytesIO(script.encode())) as opened:
        opened.length()


def test_without_the_extra_what_fits_is_sent_and_the_rest_names_it(fake, monkeypatch):
    wav, m4a, aac = recording(3), recording(3, "ipod", "aac"), recording(3, "adts", "aac")
    fake.script(lambda _: ran("stt", speech(("Hi", 0, 1))))
    monkeypatch.setitem(sys.modules, "av", None)
    assert len(list(Loader().passages([wav, m4a]))) == 2
    assert {bytes_in(request) for request in fake.requests} == {wav, m4a}
    assert data_in(inputs.audio(aac)) == aac
    for data in (wav, aac):
        with pytest.raises(SourceError, match=r"interfaze-core\[audio\]"):
            list(Loader(max_file_bytes=len(wav) - 1).passages(data))
    with pytest.raises(InvalidInputError, match=r"too large.*interfaze-core\[audio\]"):
        inputs.audio(wav, max_file_bytes=LIMIT)


@pytest.mark.parametrize(
    ("form", "codec", "limit"),
    [("adts", "aac", 10**7), ("ipod", "aac", 10**7), ("wav", "pcm_s16le", LIMIT)],
)
def test_chat_gets_the_same_conversions(form, codec, limit):
    part = inputs.audio(recording(8, form, codec), max_file_bytes=limit)
    assert part["input_audio"]["format"] == "mpeg"
    assert [name for name, *_ in heard(data_in(part))] == [name for name, _ in said(8)]


def test_chat_never_shortens_a_recording_nor_takes_the_pictures_from_a_video():
    with pytest.raises(InvalidInputError, match="too large"):
        inputs.audio(recording(20), max_file_bytes=LIMIT)
    video = recording(3, "mp4", "aac", video=True)
    assert data_in(inputs.video(video)) == video


def test_an_m4a_with_its_index_first_is_left_alone(tmp_path):
    path = tmp_path / "memo.m4a"
    with (
        av.open(io.BytesIO(recording(3, "ipod", "aac"))) as source,
        av.open(path, "w", options={"movflags": "faststart"}) as copy,
    ):
        stream = copy.add_stream_from_template(source.streams.audio[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    assert data_in(inputs.audio(path)) == path.read_bytes()


def inverted(wav):
    """Turn the right channel of a plain WAV file upside down."""
    start = wav.index(b"data") + 8
    samples = array("h", wav[start:])
    samples[1::2] = array("h", (-sample for sample in samples[::2]))
    return wav[:start] + samples.tobytes()


@pytest.mark.parametrize("options", [{}, {"max_file_bytes": LIMIT}])
def test_channels_that_cancel_out_are_still_heard(fake, options):
    fake.script(listen)
    assert_whole(result_of(inverted(recording(20, rate=44100)), **options), said(20))


@pytest.mark.parametrize("options", [{}, {"max_file_bytes": LIMIT}])
def test_wav_files_that_were_joined_are_all_heard(fake, options):
    fake.script(listen)
    joined = recording(5) + recording(15, codec="pcm_s24le", rate=44100) + recording(2)
    assert_whole(result_of(joined, **options), said(5) + said(15, 4) + said(2, 15))


def test_so_are_aiff_files(fake):
    fake.script(listen)
    assert_whole(result_of(recording(5, "aiff", "pcm_s16be") * 2), said(5) + said(5, 4))


def test_without_the_extra_joined_wav_files_are_told_of(fake, monkeypatch):
    joined = recording(2) * 2
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.warns(LoadWarning, match="several WAV files"):
        result_of(joined)


@pytest.mark.parametrize("options", [{}, {"max_file_bytes": LIMIT}])
@pytest.mark.parametrize(
    ("form", "codec"),
    [("wav", "pcm_s16le"), ("aiff", "pcm_s16be"), ("mp3", "libmp3lame"), ("flac", "flac")],
)
def test_a_file_that_is_cut_short_is_told_of(fake, form, codec, options):
    fake.script(lambda _: ran("stt", speech(("Hello", 0, 1, "SPEAKER_00"))))
    data = recording(30, form, codec)
    with pytest.warns(LoadWarning) as told:
        assert result_of(data[: len(data) // 3], **options).passages
    assert any(re.search(r"cut short: about [67]\d%", str(each.message)) for each in told)
