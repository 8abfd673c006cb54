//! End-to-end tests against a real kube-apiserver. Those marked `real_flux` also need Flux's controllers.

/// Marks tests that run only with Flux's controllers, and are otherwise listed as skipped.
macro_rules! real_flux {
    ($(fn $name:ident() $body:block)+) => {$(
        #[test]
        #[cfg_attr(not(real_flux), ignore = "needs Flux's controllers in FLUX_BIN_DIR")]
        fn $name() $body
    )+};
}

/// Runs each function for both kinds, with Flux's requests sent by the test and with Flux's controllers.
macro_rules! for_each_kind {
    ($(fn $name:ident($world:ident: &World) $body:block)+) => {$(
        fn $name($world: &e2e::world::World) $body

        mod $name {
            use e2e::objects::Kind;
            use e2e::world::*;

            #[test]
            fn kustomization() { super::$name(&World::new(&WITHOUT_FLUX, Kind::Kustomization)) }

            #[test]
            fn helm_release() { super::$name(&World::new(&WITHOUT_FLUX, Kind::HelmRelease)) }

            real_flux! {
                fn kustomization_with_flux() { super::$name(&World::new(&REAL_FLUX, Kind::Kustomization)) }
                fn helm_release_with_flux() { super::$name(&World::new(&REAL_FLUX, Kind::HelmRelease)) }
                fn helm_release_with_additive_flux() { super::$name(&World::new(&ADDITIVE_FLUX, Kind::HelmRelease)) }
            }
        }
    )+};
}

mod alerts;
mod availability;
mod commands;
mod deadlocks;
mod deletion;
mod entries;
mod faults;
mod helm;
mod holding;
mod install;
mod install_bootstrap;
mod install_doctor;
mod install_files;
mod install_operator;
mod manual;
mod monitoring;
mod notifications;
mod reapplying;
mod removal;
mod suspension;
mod tenancy;
mod waking;
