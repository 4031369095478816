#include "base/speller.h"

#include <ctype.h>
#include <strings.h>

enum {
    MAX_SLIPS = 3,
    LETTERS_FOR_A_SLIP = 4,
    MIN_ABBREVIATION = 3,
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t allowed_slips(struct slice word)
{
    size_t slips = 1 + word.size / (LETTERS_FOR_A_SLIP + 1);
    return word.size < 2 ? 0 : least(slips, MAX_SLIPS);
}

/* Distances count in halves, so that an abbreviation can rank between one slip and two. */
struct speller speller_for(struct slice word)
{
    return (struct speller){word, 2 * allowed_slips(word) + 2};
}

static bool is_same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Letters added, dropped or changed, and neighbours swapped. */
static size_t count_slips(struct slice a, struct slice b)
{
    size_t rows[3][SPELLER_MAX_WORD + 1];
    for (size_t j = 0; j <= b.size; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a.size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i - 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b.size; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + !is_same_letter(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && is_same_letter(a.data[i - 1], b.data[j - 2]) &&
                is_same_letter(a.data[i - 2], b.data[j - 1]))
                row[j] = least(row[j], rows[(i - 2) % 3][j - 2] + 1);
        }
    }
    return rows[a.size % 3][b.size];
}

void speller_offer(struct speller *speller, struct slice candidate)
{
    struct slice word = speller->word;
    if (word.size > SPELLER_MAX_WORD || candidate.size > SPELLER_MAX_WORD)
        return;

    size_t distance = 2 * count_slips(word, candidate);
    size_t shared = least(word.size, candidate.size);
    if (shared >= MIN_ABBREVIATION && strncasecmp(word.data, candidate.data, shared) == 0)
        distance = least(distance, word.size < candidate.size ? 3 : 2 * allowed_slips(word) + 1);
    if (distance >= speller->distance)
        return;
    speller->distance = distance;
    memcpy(speller->best, candidate.data, candidate.size);
    speller->best[candidate.size] = '\0';
}

struct error *speller_suggest(const struct speller *speller, struct error *error)
{
    if (!speller->best[0] || slice_equals(speller->word, speller->best))
        return error;
    return error_remark(error, "did you mean '%s'?", speller->best);
}
