// What the library has to say about an input or a result. A result owns its notes.
#ifndef POLYAD_DECOMP_NOTES_H
#define POLYAD_DECOMP_NOTES_H

#include <polyad/tensor/runtime.h>

// What a note is about.
typedef enum {
    POLYAD_NOTE_NOT_CONVERGED, // a solver stalled, or reached its limit
    POLYAD_NOTE_DEGENERATE,    // some terms of a CP model are large and nearly cancel
    // Of an ICA fit:
    POLYAD_NOTE_CONSTANT_CHANNEL,
    POLYAD_NOTE_SPIKE,
    POLYAD_NOTE_LOWER_RANK,   // some directions, or a CP model's terms, hold only rounding
    POLYAD_NOTE_STANDARDIZED, // a reduction weighed the channels alike
    // Of its assessment:
    POLYAD_NOTE_INSEPARABLE, // a group of components cannot be told apart
    POLYAD_NOTE_UNASSESSED,  // the method has no estimate of its error
    // Of a CP model:
    POLYAD_NOTE_UNCONFIRMED, // hardly any of many starts reached the best fit
    POLYAD_NOTE_INEXACT,     // no exact fit was found, though one may exist
    POLYAD_NOTE_NOT_UNIQUE,
    POLYAD_NOTE_ESTIMATED_RANK, // what it leaves counts as noise
    POLYAD_NOTE_DOUBTFUL_RANK,
    POLYAD_NOTE_ESTIMATED_ERROR,
    POLYAD_NOTE_ERROR_NOT_MET, // the relative error is above the one asked for
    // Of eigenpairs:
    POLYAD_NOTE_INCOMPLETE, // there may be more pairs than those listed
    // Of an overcomplete ICA fit:
    POLYAD_NOTE_LOOSE, // the samples determine some mixing vectors only loosely
    // Of samples that an ICA fit left out:
    POLYAD_NOTE_PADDING,
    POLYAD_NOTE_BURSTS,
    // Of its assessment:
    POLYAD_NOTE_UNSTABLE,      // fits of two halves do not agree on some components
    POLYAD_NOTE_FALSE_OPTIMUM, // some components are still mixed
    POLYAD_NOTE_CLIPPED,
    POLYAD_NOTE_DROWNED, // some components may be mostly sensor noise
    // Of a model of a tensor with missing entries:
    POLYAD_NOTE_UNDETERMINED, // some slices have too few entries
    POLYAD_NOTE_DAMPED,       // a ridge of the library's choice keeps the model out of the gaps
} polyad_note_code;

// One remark on an input or a result.
typedef struct {
    polyad_note_code code;
    bool needs_action; // otherwise it only says what was done
    char *text;        // one or two sentences
} polyad_note;

// All the notes of a result.
typedef struct {
    int64_t count;
    polyad_note *items;
} polyad_notes;

// The numbers that notes give to the first of each. C counts from 0.
typedef struct {
    int64_t first_index; // of a channel or a component
    int64_t first_sample;
} polyad_numbering;

// The code in lower case and without its prefix, such as "not_converged".
POLYAD_API const char *polyad_note_name(polyad_note_code code);

// The first note with this code, or NULL.
POLYAD_API const polyad_note *polyad_notes_find(const polyad_notes *notes, polyad_note_code code);

#endif
