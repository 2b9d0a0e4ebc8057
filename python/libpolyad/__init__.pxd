# What the extension uses of the public headers. The C compiler checks each use against the headers
# themselves, so a struct may leave fields out, and list them in any order.
