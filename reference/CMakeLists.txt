tiebreak_library(reference FOLDERS . judge semantics USES tiebreak_files)

file(GLOB profiles CONFIGURE_DEPENDS profiles/*.json)
tiebreak_embed(tiebreak_reference ProfileFiles ${profiles})
