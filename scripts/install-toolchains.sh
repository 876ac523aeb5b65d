#!/usr/bin/env bash
# Installs the outside tools that the tests use, on Debian 12, as root. What is there already is kept.
# Needs micromamba. Tools that Debian lacks go below $DROIDTF_TOOLS, where tests/support.py looks for them.
set -euo pipefail

tools=${DROIDTF_TOOLS:-$HOME/.cache/droidtf-tools}
mkdir -p "$tools"

debian_packages() {
    local missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
    done
    if ((${#missing[@]})); then
        apt-get update -q
        DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
    fi
}

# once NAME FUNCTION ARGUMENT...: has FUNCTION make $tools/NAME, unless the same call finished before.
once() {
    local folder=$tools/$1 recipe=${*:2}
    [[ -f $folder/.installed && $(<"$folder/.installed") == "$recipe" ]] && return
    echo "Installing $1"
    rm -rf "$folder"
    "$2" "$folder" "${@:3}"
    echo "$recipe" >"$folder/.installed"
}

conda_prefix() {
    command -v micromamba >/dev/null || { echo "micromamba is needed, and is not on the PATH" >&2; exit 1; }
    micromamba create -qy -p "$1" -c conda-forge "${@:2}"
}

# python_with FOLDER VERSION REQUIREMENT...: for wheels that only an older Python can load.
python_with() {
    conda_prefix "$1" "python=$2" pip
    "$1/bin/python" -m pip install -q "${@:3}"
}

# maven_artifacts FOLDER GROUP:NAME:VERSION[:TYPE]...: these files, without their dependencies.
maven_artifacts() {
    local items='' artifact group name version type
    for artifact in "${@:2}"; do
        IFS=: read -r group name version type <<<"$artifact"
        items+="<artifactItem><groupId>$group</groupId><artifactId>$name</artifactId>"
        items+="<version>$version</version><type>${type:-jar}</type></artifactItem>"
    done
    mkdir -p "$1"
    cat >"$1/pom.xml" <<END
<project>
  <modelVersion>4.0.0</modelVersion><groupId>droidtf</groupId><artifactId>tools</artifactId><version>1</version>
  <build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId>
    <configuration><outputDirectory>.</outputDirectory><artifactItems>$items</artifactItems></configuration>
  </plugin></plugins></build>
</project>
END
    mvn --quiet --batch-mode --file "$1/pom.xml" dependency:copy
}

# The tasks need neither JAX nor OpenCV's extras, which are most of what the wheel asks for.
mediapipe_without_jax() {
    python_with "$1" 3.11 'numpy<2' 'protobuf<5' 'opencv-python-headless<4.11' absl-py attrs flatbuffers matplotlib \
        sounddevice "${@:2}"
    "$1/bin/python" -m pip install -q --no-deps --no-compile mediapipe==0.10.14
}

# The Task library's native code, for the Python and the NumPy of tflite2.14.
task_library() {
    "$tools/tflite2.14/bin/python" -m pip install -q --no-deps --no-compile --target "$1" tflite-support==0.4.4 \
        'protobuf<4' absl-py flatbuffers sounddevice cffi pycparser
}

# PyPI's torch for Linux brings gigabytes of CUDA.
cpu_torch() {
    conda_prefix "$1" python=3.11 pytorch-cpu=2.13 pip
    "$1/bin/python" -m pip install -q --no-compile numpy flatbuffers packaging pyyaml ruamel.yaml tabulate pandas \
        protobuf "${@:2}"
    "$1/bin/python" -m pip install -q --no-deps --no-compile executorch==1.4.1 torchao
}

# A later TensorFlow that runs on the Python and the dependencies of 1.1.
beside_tf1_1() {
    "$tools/tf1.1/bin/python" -m pip install -q --no-deps --no-compile --target "$1" "$2"
}

# The least that AGP 2.2.2 accepts as an SDK, from Debian's tools and a JDK 8's core classes.
android_sdk() {
    local platform=$1/platforms/android-23 classes
    mkdir -p "$platform" "$1/build-tools"
    cp -rL /usr/lib/android-sdk/build-tools/29.0.3 "$1/build-tools/"
    cp -rL /usr/lib/android-sdk/platform-tools "$1/"
    find "$1" -name package.xml -delete
    cp /usr/share/android-framework-res/framework-res.apk "$platform/android.jar"
    classes=$(mktemp -d)
    (cd "$classes" && unzip -q "$tools/jdk8/jre/lib/rt.jar" 'java/*' && zip -qr "$platform/android.jar" java)
    rm -r "$classes"
    touch "$platform/framework.aidl"
    printf '%s\n' ro.build.version.{sdk=23,codename=REL,release=6.0} >"$platform/build.prop"
    printf '%s\n' AndroidVersion.ApiLevel=23 Pkg.Revision=3 Platform.Version=6.0 Layoutlib.{Api=16,Revision=3} \
        >"$platform/source.properties"
}

# The least that AGP 7 to 9 accept as an SDK. They bring their own tools, and only look for these by name.
# android.jar gets Robolectric's build of the packages that the tests' apps and their runtimes use.
current_sdk() {
    local platform=$1/platforms/android-35 classes version
    mkdir -p "$platform"
    classes=$(mktemp -d)
    mvn --quiet --batch-mode dependency:copy -Dartifact=org.robolectric:android-all:10-robolectric-5803371 \
        -DoutputDirectory="$classes"
    (cd "$classes" && unzip -q "$tools/jdk8/jre/lib/rt.jar" 'java/*' &&
        unzip -q /usr/share/android-framework-res/framework-res.apk AndroidManifest.xml resources.arsc &&
        unzip -q android-all-*.jar 'android/R[.$]*class' android/{annotation,app,content,graphics,os,util,view}/'*.class' &&
        zip -qr "$platform/android.jar" AndroidManifest.xml resources.arsc android java)
    rm -r "$classes"
    touch "$platform/framework.aidl"
    printf '%s\n' ro.build.version.{sdk=35,codename=REL,release=15} >"$platform/build.prop"
    printf '%s\n' AndroidVersion.ApiLevel=35 Pkg.Revision=1 Platform.Version=15 Layoutlib.{Api=15,Revision=1} \
        >"$platform/source.properties"
    for version in 30.0.2 34.0.0 36.0.0; do
        mkdir -p "$1/build-tools/$version"/{lib,renderscript/{include,clang-include}}
        (cd "$1/build-tools/$version" && echo "Pkg.Revision=$version" >source.properties &&
            zip -q core-lambda-stubs.jar source.properties &&
            touch aapt aapt2 aidl dexdump split-select zipalign llvm-rs-cc bcc_compat lld dx lib/dx.jar \
                arm-linux-androideabi-ld {aarch64,i686,x86_64,mipsel}-linux-android-ld)
    done
}

debian_packages git unzip zip python3-venv binutils clang lld aapt apksigner dexdump zipalign chromium nodejs \
    default-jdk-headless maven gradle libgradle-android-plugin-java libjaxb-java \
    android-framework-res android-sdk-build-tools android-sdk-platform-tools

once jdk8 conda_prefix openjdk=8
once android-sdk android_sdk
once current-sdk current_sdk
once gradle7 conda_prefix gradle=7.4.2 openjdk=17
once gradle8 conda_prefix gradle=8.11.1 openjdk=17
once gradle9 conda_prefix gradle=9.3.1 openjdk=17
once kotlin conda_prefix kotlin
once dart conda_prefix dart-sdk
once actionlint conda_prefix actionlint
once newest-python conda_prefix python=3.15
once tf1.1 conda_prefix tensorflow=1.1.0 python=3.6 pip
once tf1.4 beside_tf1_1 tensorflow==1.4.0
once jvm maven_artifacts com.android.tools:r8:{8.5.35,9.5.29} com.microsoft.onnxruntime:onnxruntime:1.20.0 \
    org.tensorflow:tensorflow-lite{,-api,-gpu}:2.16.1:aar org.tensorflow:tensorflow-android:1.13.1:aar \
    org.tensorflow:tensorflow-lite-{support,support-api,task-base,task-vision}:0.4.4:aar \
    org.tensorflow:tensorflow-lite-metadata:0.4.4 com.google.protobuf:protobuf-javalite:3.25.5 \
    org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.8.1
# The tests run droidtf itself in these two.
droidtf_needs=(charset-normalizer click msgspec rich zlib-ng)
once mediapipe mediapipe_without_jax "${droidtf_needs[@]}"
once torch cpu_torch "${droidtf_needs[@]}"
once tflite2.14 python_with 3.11 tflite-runtime==2.14.0 'numpy<2'
once task-library task_library
