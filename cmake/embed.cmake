# Writes OUTPUT: a function NAME that returns the files of FOLDER that match PATTERN, by name, as text.
file(GLOB_RECURSE files "${FOLDER}/${PATTERN}")
set(entries "")
foreach(path IN LISTS files)
  get_filename_component(name "${path}" NAME)
  string(REGEX REPLACE "\\.toml$" "" stem "${name}")
  file(READ "${path}" text)
  string(APPEND entries "      {\"${stem}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"scenarios/file/embedded.hpp\"

const outboxlab::embedded_files& outboxlab::${NAME}() {
  static const embedded_files files{
${entries}  };
  return files;
}
")
