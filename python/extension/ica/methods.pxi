# The library's records of its ICA methods.


class ICAMethod(NamedTuple):
    """What a method of `ICA` accepts, and its limits and defaults.

    Attributes
    ----------
    name, summary : str
    accepts : tuple of str
        Among the samples and options that only some methods take, such as "complex" or "lags".
    most_components : int or None
        Of real samples at order 4. None if the chosen method or the options set it.
    tol, max_iter : float, int or None
        The defaults. None if it does not iterate, or leaves them to the method that it chooses.
    most_complex_components : int or None
        The limit for complex samples. Also None if it takes none.
    """

    name: str
    summary: str
    accepts: tuple[str, ...]
    most_components: int | None
    tol: float | None
    max_iter: int | None
    most_complex_components: int | None


cdef tuple feature_names(unsigned features):
    cdef unsigned bit = 1
    names = []
    while 0 < bit <= features:
        if features & bit:
            names.append(polyad_ica_feature_name(<polyad_ica_feature>bit))
        bit <<= 1
    return tuple(names)


def ica_methods() -> dict[str, ICAMethod]:
    """The methods of `ICA`, by the names that its `method` takes."""
    cdef int number = POLYAD_ICA_AUTO
    methods = {}
    info = polyad_ica_method_describe(<polyad_ica_method>number)
    while info:
        methods[info.name] = ICAMethod(
            name=info.name,
            summary=info.summary,
            accepts=feature_names(info.accepts),
            most_components=info.most_components if info.most_components else None,
            tol=info.tolerance if info.tolerance else None,
            max_iter=info.max_iterations if info.max_iterations else None,
            most_complex_components=info.most_complex_components or None,
        )
        number += 1
        info = polyad_ica_method_describe(<polyad_ica_method>number)
    return methods


cdef int parse_method(Call call, name, polyad_ica_method *method) except -1:
    return check(polyad_ica_method_parse(text_of(call, name), method))
