#include "job/qos_cells.h"

#include "job/cells.h"

void
row_share(struct row *row, struct share share)
{
	row_load(row, share.least);
	row_load(row, share.most);
	if (share.least < 0)
		row_unknown(row);
	else
		row_string(row, arbitration_format_share(share).text);
}

void
row_share_or_fate(struct row *row, struct sl_exit exit)
{
	row_share(row, exit.share);
	if (!sl_is_blocked(exit.fate))
		return;
	row_show(row, "%s", sl_fate_word(exit.fate));
	row_tone(row, TONE_ERROR);
}

void
row_sl_fate(struct row *row, enum sl_fate fate)
{
	row_string(row, sl_fate_word(fate));
	if (sl_is_blocked(fate))
		row_tone(row, TONE_ERROR);
}
