/*
 * A fio engine for workloads of several streams, each with a size, a direction and a pattern of its own.
 *
 * fio draws those three independently, so its own options cannot keep them together in one job, and a job per stream
 * cannot have one I/O outstanding. This engine draws a stream for each I/O and submits it with libaio. fio does the
 * timing, the statistics and the log.
 *
 * The option `schedule` names a file of words:
 *
 *     STREAMS STEPS
 *     seq|rand BYTES read|write        for each stream
 *     MILLISECONDS DEPTH SHARE...      for each step; the last lasts until the job ends
 *
 * If the steps have times, the last thread to end prints a line for each: `step`, the I/Os that all threads completed in
 * it, and the nanoseconds that those took together.
 */
#include <libaio.h>
#include <pthread.h>
#include <sys/random.h>

#include "../fio.h"
#include "../optgroup.h"

#define PAGE 4096ULL

struct options {
	void *reserved_for_fio;
	char *schedule;
};

struct stream {
	enum fio_ddir direction;
	bool sequential, begun;
	unsigned long long size, next;
};

struct step {
	unsigned long long ends_at_ms;
	unsigned depth;
	/* For each stream, the sum of the shares up to its own. */
	double *reach;
	unsigned long long completed, nanoseconds;
};

/* What the threads that have ended did in each step. */
static struct {
	pthread_mutex_t lock;
	unsigned threads;
	struct step *steps;
} ended = { PTHREAD_MUTEX_INITIALIZER };

struct mix {
	unsigned stream_count, step_count, in_flight;
	struct stream *streams;
	struct step *steps, *step;
	double *reaches;
	bool begun;
	struct timespec start;
	unsigned short seed[3];
	io_context_t context;
	struct io_event *events;
};

static bool read_schedule(struct mix *mix, FILE *file)
{
	unsigned long long elapsed = 0, length;
	char pattern[8], direction[8];
	unsigned i, j;

	if (fscanf(file, "%u %u", &mix->stream_count, &mix->step_count) != 2 || !mix->stream_count || !mix->step_count)
		return false;
	mix->streams = calloc(mix->stream_count, sizeof(struct stream));
	mix->step = mix->steps = calloc(mix->step_count, sizeof(struct step));
	mix->reaches = calloc(mix->step_count, mix->stream_count * sizeof(double));
	if (!mix->streams || !mix->steps || !mix->reaches)
		return false;
	for (i = 0; i < mix->stream_count; i++) {
		if (fscanf(file, "%7s %llu %7s", pattern, &mix->streams[i].size, direction) != 3)
			return false;
		mix->streams[i].sequential = !strcmp(pattern, "seq");
		mix->streams[i].direction = strcmp(direction, "write") ? DDIR_READ : DDIR_WRITE;
	}
	for (i = 0; i < mix->step_count; i++) {
		struct step *step = &mix->steps[i];
		double share, sum = 0;

		if (fscanf(file, "%llu %u", &length, &step->depth) != 2 || !step->depth)
			return false;
		step->ends_at_ms = elapsed += length;
		step->reach = mix->reaches + (size_t)i * mix->stream_count;
		for (j = 0; j < mix->stream_count; j++) {
			if (fscanf(file, "%lf", &share) != 1)
				return false;
			step->reach[j] = sum += share;
		}
	}
	return true;
}

static int refuse(struct thread_data *td, int error, const char *what)
{
	td_verror(td, error, what);
	return 1;
}

static int mix_init(struct thread_data *td)
{
	struct options *options = td->eo;
	struct mix *mix = td->io_ops_data = calloc(1, sizeof(*mix));
	FILE *file = options->schedule ? fopen(options->schedule, "r") : NULL;
	bool sound = mix && file && read_schedule(mix, file);
	unsigned i;
	int error;

	if (file)
		fclose(file);
	if (!sound)
		return refuse(td, EINVAL, "the schedule");
	for (i = 0; i < mix->stream_count; i++)
		if (!mix->streams[i].size || mix->streams[i].size > td_max_bs(td))
			return refuse(td, EINVAL, "a stream larger than blocksize");
	/* Rounds that visited the same blocks again would flatter a drive. */
	if (getrandom(mix->seed, sizeof(mix->seed), 0) != sizeof(mix->seed))
		return refuse(td, errno, "getrandom");
	mix->events = calloc(td->o.iodepth, sizeof(struct io_event));
	error = mix->events ? -io_setup(td->o.iodepth, &mix->context) : ENOMEM;
	return error ? refuse(td, error, "io_setup") : 0;
}

static void report_steps(struct mix *mix)
{
	unsigned i;

	pthread_mutex_lock(&ended.lock);
	if (!ended.steps)
		ended.steps = calloc(mix->step_count, sizeof(struct step));
	for (i = 0; ended.steps && i < mix->step_count; i++) {
		ended.steps[i].completed += mix->steps[i].completed;
		ended.steps[i].nanoseconds += mix->steps[i].nanoseconds;
	}
	if (ended.steps && ++ended.threads == thread_number)
		for (i = 0; i < mix->step_count; i++)
			fprintf(stderr, "step %llu %llu\n", ended.steps[i].completed, ended.steps[i].nanoseconds);
	pthread_mutex_unlock(&ended.lock);
}

static void mix_cleanup(struct thread_data *td)
{
	struct mix *mix = td->io_ops_data;

	if (!mix)
		return;
	if (mix->begun && mix->steps->ends_at_ms)
		report_steps(mix);
	if (mix->context)
		io_destroy(mix->context);
	free(mix->events);
	free(mix->reaches);
	free(mix->steps);
	free(mix->streams);
	free(mix);
}

static void follow_the_clock(struct mix *mix)
{
	struct step *last = &mix->steps[mix->step_count - 1];

	if (!mix->begun)
		fio_gettime(&mix->start, NULL);
	mix->begun = true;
	while (mix->step < last && mtime_since_now(&mix->start) >= mix->step->ends_at_ms)
		mix->step++;
}

static struct stream *draw_stream(struct mix *mix)
{
	double drawn = erand48(mix->seed) * mix->step->reach[mix->stream_count - 1];
	unsigned i = 0;

	while (i + 1 < mix->stream_count && drawn >= mix->step->reach[i])
		i++;
	return &mix->streams[i];
}

/* A sequential stream begins anywhere, and goes on where it left off. */
static unsigned long long draw_offset(struct mix *mix, struct stream *stream, unsigned long long span)
{
	unsigned long long alignment = min(stream->size & -stream->size, PAGE), offset = stream->next;

	if (!stream->sequential || !stream->begun)
		offset = alignment * (unsigned long long)(erand48(mix->seed) * ((span - stream->size) / alignment + 1));
	else if (offset + stream->size > span)
		offset = 0;
	stream->begun = true;
	stream->next = offset + stream->size;
	return offset;
}

/* fio numbers its I/O units in a field that shares this one's place. */
static int mix_io_u_init(struct thread_data *td, struct io_u *io_u)
{
	io_u->engine_data = NULL;
	return 0;
}

static int mix_prep(struct thread_data *td, struct io_u *io_u)
{
	struct mix *mix = td->io_ops_data;
	struct stream *stream;

	follow_the_clock(mix);
	/* It was drawn before, and found the queue full. */
	if (io_u->engine_data)
		return 0;
	stream = io_u->engine_data = draw_stream(mix);
	if (stream->size > io_u->file->io_size)
		return refuse(td, EINVAL, "a stream larger than the device");
	io_u->ddir = stream->direction;
	io_u->xfer_buflen = io_u->buflen = stream->size;
	io_u->offset = io_u->file->file_offset + draw_offset(mix, stream, io_u->file->io_size);
	return 0;
}

static enum fio_q_status mix_queue(struct thread_data *td, struct io_u *io_u)
{
	struct mix *mix = td->io_ops_data;
	struct iocb request, *requests = &request;
	int submitted;

	fio_ro_check(td, io_u);
	if (mix->in_flight >= mix->step->depth)
		return FIO_Q_BUSY;
	if (io_u->ddir == DDIR_WRITE)
		io_prep_pwrite(&request, io_u->file->fd, io_u->xfer_buf, io_u->xfer_buflen, io_u->offset);
	else
		io_prep_pread(&request, io_u->file->fd, io_u->xfer_buf, io_u->xfer_buflen, io_u->offset);
	request.data = io_u;
	io_u->engine_data = NULL;
	submitted = io_submit(mix->context, 1, &requests);
	if (submitted != 1) {
		io_u->error = submitted < 0 ? -submitted : EIO;
		refuse(td, io_u->error, "io_submit");
		return FIO_Q_COMPLETED;
	}
	mix->in_flight++;
	return FIO_Q_QUEUED;
}

static int mix_getevents(struct thread_data *td, unsigned least, unsigned most, const struct timespec *limit)
{
	struct mix *mix = td->io_ops_data;
	int count;

	do
		count = io_getevents(mix->context, min(least, mix->in_flight), most, mix->events, (struct timespec *)limit);
	while (count == -EINTR);
	if (count > 0)
		mix->in_flight -= count;
	return count;
}

static struct io_u *mix_event(struct thread_data *td, int index)
{
	struct mix *mix = td->io_ops_data;
	struct io_event *event = &mix->events[index];
	struct io_u *io_u = event->data;
	long result = event->res;

	if (mix->steps->ends_at_ms) {
		follow_the_clock(mix);
		mix->step->completed++;
		mix->step->nanoseconds += ntime_since_now(&io_u->start_time);
	}
	io_u->error = result < 0 ? -result : (unsigned long long)result == io_u->xfer_buflen ? 0 : EIO;
	return io_u;
}

static struct fio_option options[] = {
	{
		.name = "schedule",
		.lname = "Schedule of streams",
		.type = FIO_OPT_STR_STORE,
		.off1 = offsetof(struct options, schedule),
		.help = "A file with the streams, and their shares at each step",
		.category = FIO_OPT_C_ENGINE,
		.group = FIO_OPT_G_INVALID,
	},
	{ .name = NULL },
};

struct ioengine_ops ioengine = {
	.name = "streams",
	.version = FIO_IOOPS_VERSION,
	.init = mix_init,
	.cleanup = mix_cleanup,
	.io_u_init = mix_io_u_init,
	.prep = mix_prep,
	.queue = mix_queue,
	.getevents = mix_getevents,
	.event = mix_event,
	.open_file = generic_open_file,
	.close_file = generic_close_file,
	.get_file_size = generic_get_file_size,
	.options = options,
	.option_struct_size = sizeof(struct options),
};
