"""The background job of the Transcripts tab, which reads a little more each time it runs."""

from collections.abc import Callable, Container
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.store.transcripts.outcomes import ConversationReview, review_conversation
from memtui.store.transcripts.reading import Stamp, Summary, read_summary, require_transcript_reader

# Few enough that the first rows show early, and the cursor's transcript is never far off.
MAX_SUMMARIES_AT_A_TIME = 10


class Progress(NamedTuple):
    """What has been read of the project's transcripts so far."""

    summaries: dict[Stamp, Summary]
    reviews: dict[str, ConversationReview]  # Of the conversations that are read in full, by id.
    has_news: bool  # The last step changed what the tab shows, and there may be more to read.


def read_more(
    analysis: Analysis, earlier: Progress | None, get_wanted_ids: Callable[[], Container[object]]
) -> Progress:
    """Read a few more summaries, and then in full each wanted conversation that has changed.

    Which ones are wanted is asked only then, since the cursor may have moved meanwhile.
    """
    is_first_step = earlier is None
    if earlier is None:
        earlier = Progress(summaries={}, reviews={}, has_news=False)
    stamps = []
    if analysis.transcripts:
        stamps = analysis.transcripts.conversations()

    summaries = _read_more_summaries(analysis, stamps, earlier.summaries)
    has_news = is_first_step or summaries.keys() != earlier.summaries.keys()

    wanted_ids = get_wanted_ids()
    reviews = {}
    for stamp in stamps:
        conversation_id = stamp.path.stem
        if conversation_id not in wanted_ids:
            continue
        review = earlier.reviews.get(conversation_id)
        # A change to the project makes a new analysis, and one to the transcript a new stamp.
        if not review or review.analysis is not analysis or review.stamp != stamp:
            review = review_conversation(analysis, stamp)
            has_news = True
        reviews[conversation_id] = review
    return Progress(summaries, reviews, has_news)


def _read_more_summaries(
    analysis: Analysis, stamps: list[Stamp], earlier: dict[Stamp, Summary]
) -> dict[Stamp, Summary]:
    """Return the earlier summaries whose files are unchanged, and a batch of new ones.

    The first batch has one summary, and batches grow with the number that is known.
    """
    summaries = {stamp: earlier[stamp] for stamp in stamps if stamp in earlier}
    unread = [stamp for stamp in stamps if stamp not in summaries]
    batch_size = max(1, min(MAX_SUMMARIES_AT_A_TIME, len(summaries)))
    for stamp in unread[:batch_size]:
        summaries[stamp] = read_summary(require_transcript_reader(analysis), stamp)
    return summaries
