// Independent component analysis. The manual is docs/ica.md.
#ifndef POLYAD_ICA_H
#define POLYAD_ICA_H

#include <polyad/ica/labels.h>
#include <polyad/ica/measures.h>
#include <polyad/ica/methods.h>
#include <polyad/ica/model.h>
#include <polyad/ica/runs.h>
#include <polyad/ica/scalp.h>
#include <polyad/ica/trust.h>
#include <polyad/ica/whitening.h>

#endif
