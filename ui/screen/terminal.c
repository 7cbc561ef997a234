#include "ui/screen/terminal.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/memory.h"

/* Bracketed paste, mouse buttons, and mouse positions in decimal. */
static const char modes_on[] = "\033[?2004h\033[?1000h\033[?1006h";
static const char modes_off[] = "\033[?1006l\033[?1000l\033[?2004l";

/* Signal handlers can reach only globals. */
static struct {
	volatile sig_atomic_t taken;
	int keys, real_stderr, stray_errors[2], signals[2];
	struct termios cooked;
	char restoring_bytes[256]; /* what endwin() would write, for when it cannot be called */
	SCREEN *screen;
} state;

static void
write_all(const char *bytes)
{
	for (size_t left = strlen(bytes); left;) {
		ssize_t written = write(STDOUT_FILENO, bytes, left);

		if (written < 0 && errno == EINTR)
			continue;
		if (written <= 0)
			return;
		bytes += written;
		left -= (size_t)written;
	}
}

/* So that a library's last words, such as a failed assertion, are not lost with the screen. */
static void
give_stderr_back(void)
{
	char bytes[512];
	ssize_t size;

	dup2(state.real_stderr, STDERR_FILENO);
	while ((size = read(state.stray_errors[0], bytes, sizeof bytes)) > 0)
		if (write(STDERR_FILENO, bytes, (size_t)size) < 0)
			return;
}

static void
on_crash(int number)
{
	if (state.taken) {
		state.taken = false;
		write_all(state.restoring_bytes);
		tcsetattr(state.keys, TCSANOW, &state.cooked);
		give_stderr_back();
	}
	raise(number);
}

static void
on_signal(int number)
{
	int saved = errno;
	char byte = (char)number;

	if (write(state.signals[1], &byte, 1) < 0)
		errno = saved;
}

/* Before curses starts, which then installs no handlers of its own. */
static void
catch_signals(void)
{
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS };
	static const int others[] = { SIGWINCH, SIGTSTP, SIGCONT, SIGTERM, SIGHUP,  SIGINT,
				      SIGQUIT,	SIGPIPE, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU };
	static char spare_stack[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = spare_stack, .ss_size = sizeof spare_stack }, NULL);
	for (size_t i = 0; i < COUNT(crashes); i++)
		sigaction(crashes[i],
			  &(struct sigaction){ .sa_handler = on_crash,
					       .sa_flags = SA_RESETHAND | SA_ONSTACK },
			  NULL);
	for (size_t i = 0; i < COUNT(others); i++)
		sigaction(others[i],
			  &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART },
			  NULL);
}

static void
prepare_for_crash(void)
{
	static const char *const capabilities[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
	struct text bytes = { 0 };

	text_add(&bytes, modes_off);
	for (size_t i = 0; i < COUNT(capabilities); i++) {
		const char *sequence = tigetstr(capabilities[i]);

		if (sequence && (intptr_t)sequence != -1 && !strstr(sequence, "$<"))
			text_add(&bytes, sequence);
	}
	snprintf(state.restoring_bytes, sizeof state.restoring_bytes, "%s", bytes.data);
	text_free(&bytes);
}

static void
fit_window(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	clearok(curscr, true);
}

static void
take(void)
{
	dup2(state.stray_errors[1], STDERR_FILENO);
	state.taken = true;
	reset_prog_mode();
	write_all(modes_on);
	fit_window();
}

static void
give_back(void)
{
	if (!state.taken)
		return;
	write_all(modes_off);
	endwin();
	state.taken = false;
	give_stderr_back();
}

bool
terminal_open(struct terminal *terminal, bool stdin_is_taken, struct error *err)
{
	FILE *keys = stdin_is_taken ? fopen("/dev/tty", "re") : stdin;
	const char *name = getenv("TERM");

	if (!keys || !isatty(fileno(keys)) || !isatty(STDOUT_FILENO))
		return fail(err, ERROR_INPUT,
			    "the explorer needs a terminal; in a pipe or a script give a command, "
			    "such as `ibscope nodes` (see --help)");
	state.keys = fileno(keys);
	if (tcgetattr(state.keys, &state.cooked) || pipe2(state.signals, O_NONBLOCK | O_CLOEXEC) ||
	    pipe2(state.stray_errors, O_NONBLOCK | O_CLOEXEC) ||
	    (state.real_stderr = dup(STDERR_FILENO)) < 0)
		return fail(err, ERROR_SYSTEM, "cannot set up the terminal: %s", strerror(errno));
	catch_signals();
	state.screen = name && *name ? newterm(name, stdout, keys) : NULL;
	if (!state.screen || !tigetstr("cup")) {
		if (state.screen)
			endwin();
		return fail(err, ERROR_INPUT,
			    "TERM is \"%.40s\", which cannot draw a full screen; try TERM=xterm, "
			    "or give a command (see --help)",
			    name ? name : "");
	}
	raw();
	noecho();
	nonl();
	keypad(stdscr, true);
	typeahead(-1);
	def_prog_mode();
	prepare_for_crash();
	atexit(give_back);
	take();
	*terminal = (struct terminal){ state.keys, state.signals[0], state.stray_errors[0] };
	return true;
}

void
terminal_close(void)
{
	give_back();
	delscreen(state.screen);
}

void
terminal_suspend(void)
{
	struct sigaction ours;

	give_back();
	sigaction(SIGTSTP, &(struct sigaction){ .sa_handler = SIG_DFL }, &ours);
	kill(0, SIGTSTP); /* the whole job, or the shell would go on waiting for sudo */
	sigaction(SIGTSTP, &ours, NULL);
	take();
}

int
terminal_take_signals(void)
{
	char number;

	while (read(state.signals[0], &number, 1) == 1) {
		if (number == SIGTSTP)
			terminal_suspend();
		else if (number == SIGWINCH)
			fit_window();
		else if (number == SIGCONT)
			take(); /* after SIGSTOP, the shell has set modes of its own */
		else
			return number;
	}
	return 0;
}

void
terminal_set_keypad(bool on)
{
	keypad(stdscr, on);
}

void
terminal_copy(const char *text)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	const uint8_t *bytes = (const uint8_t *)text;
	size_t size = strlen(text);
	struct text sequence = { 0 };

	text_add(&sequence, "\033]52;c;");
	for (size_t at = 0; at < size; at += 3) {
		uint32_t group = 0;

		for (size_t i = at; i < at + 3; i++)
			group = group << 8 | (i < size ? bytes[i] : 0);
		for (size_t i = 0; i < 4; i++)
			text_add_char(&sequence,
				      at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
	}
	text_add_char(&sequence, '\a');
	write_all(sequence.data);
	text_free(&sequence);
}
