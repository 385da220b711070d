"""Check that a player on the page really plays, and that what it plays is not silence."""

from playwright.sync_api import expect

_LISTEN = """async player => {
    const bytes = await (await fetch(player.src)).arrayBuffer();
    const sound = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes);
    const samples = sound.getChannelData(0);
    const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;

    player.currentTime = 0;
    await player.play();
    const deadline = Date.now() + 30000;
    while (player.currentTime < 0.2 && Date.now() < deadline) {
        await new Promise(resume => setTimeout(resume, 50));
    }
    player.pause();
    return {seconds: sound.duration, loudness: Math.sqrt(power), reached: player.currentTime};
}"""


def assert_plays(player):
    """Decode and play an <audio> locator, after any click on the page. Gives its seconds."""
    expect(player).to_be_visible()
    heard = player.evaluate(_LISTEN)
    assert heard["reached"] >= 0.2, f"The player is stuck: {heard}"
    assert heard["loudness"] > 0.01, f"The sound is silent: {heard}"
    return heard["seconds"]
